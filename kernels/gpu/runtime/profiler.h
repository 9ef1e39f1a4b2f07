// Marks named ranges on the calling thread's timeline, for Nsight Systems (NVTX) and rocprof
// (ROCTX). Neither is linked, and without a profiler a range costs a call that returns at once.
#pragma once

void push_range(const char *name);
void pop_range();

class ProfiledRange {
  public:
    explicit ProfiledRange(const char *name) { push_range(name); }
    ~ProfiledRange() { pop_range(); }
    ProfiledRange(const ProfiledRange &) = delete;
    ProfiledRange &operator=(const ProfiledRange &) = delete;
};
