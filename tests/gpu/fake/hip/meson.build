# In a folder of its own, so that other tests find only one vendor's cards.
fake_hip_module = shared_module('hadvppm-hip', kwargs: fake_modules['hip'])
on_fake_hip = on_fake_gpu + {'HADVPPM_MODULE_DIR': meson.current_build_dir()}
