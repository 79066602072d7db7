//! Keeps the program within a cap on its address space, as `ulimit -v` sets.

/// glibc reserves 64 MB for each thread that allocates. A few of those would use up a cap.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "only C can tune glibc's allocator")]
pub(crate) fn limit_malloc_arenas() {
    let mut cap = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: `getrlimit` writes only to `cap`, and `mallopt` takes two plain numbers.
    unsafe {
        if libc::getrlimit(libc::RLIMIT_AS, &raw mut cap) == 0
            && cap.rlim_cur != libc::RLIM_INFINITY
        {
            libc::mallopt(libc::M_ARENA_MAX, 1);
        }
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub(crate) fn limit_malloc_arenas() {}
