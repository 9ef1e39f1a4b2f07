#!/bin/sh
# Prints a line for each GPU of this machine: its architecture, a comma, its name and its driver.
# It reads /sys under the folder $1, if there is one.

if command -v nvidia-smi >/dev/null; then
    if cards=$(nvidia-smi --query-gpu=compute_cap,name,driver_version --format=csv,noheader); then
        echo "$cards" | sed -n 's/^\([0-9]*\)\.\([0-9]\), \(.*\), /sm_\1\2, \3, driver /p'
    elif cards=$(nvidia-smi --query-gpu=name,driver_version --format=csv,noheader); then
        # Drivers before 510 cannot give the architecture.
        echo "$cards" | sed -n 's/^\(.*\), /unknown architecture, \1, driver /p'
    fi
fi

sys=${1:-}/sys
driver=$(cat "$sys/module/amdgpu/version" 2>/dev/null || echo "of Linux $(uname -r)")
for node in "$sys"/class/kfd/kfd/topology/nodes/*; do
    version=$(sed -n 's/^gfx_target_version //p' "$node/properties" 2>/dev/null)
    [ "${version:-0}" -gt 0 ] || continue # a CPU, or a card that is not ours
    minor=$(sed -n 's/^drm_render_minor //p' "$node/properties")
    name=$(cat "$sys/class/drm/renderD$minor/device/product_name" 2>/dev/null)
    printf 'gfx%d%x%x, %s, driver %s\n' $((version / 10000)) $((version / 100 % 100)) \
        $((version % 100)) "${name:-AMD GPU}" "$driver"
done
