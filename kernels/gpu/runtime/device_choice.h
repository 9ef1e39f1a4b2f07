// Chooses a solver's GPU, and makes it current for the length of a call.
#pragma once

#include "common/backend.h"
#include "gpu/runtime/failure.h"

struct Device {
    int number = 0;
    // A solver that is made while a context on its device is current stays in that context.
    // gfortran's offloading makes one of its own, whose memory the default one need not reach.
    bool shares_context = false;
    Context context{};
    bool reaches_host_memory = false; // as with Grace Hopper, MI300A or Linux's HMM

    gpu_error select() const {
        return shares_context ? set_context(context) : GPU(SetDevice)(number);
    }
};

// Makes no context. names.backend is filled once a device has been found.
Device choose_device(const backend_settings &settings, backend_names &names);

// Puts the caller's choice of device back.
class CallersContext {
  public:
    CallersContext() { check(get_context(&callers), "find the current device"); }
    ~CallersContext() { check_later(set_context(callers)); }
    CallersContext(const CallersContext &) = delete;
    CallersContext &operator=(const CallersContext &) = delete;

  private:
    Context callers{};
};
