//! Linux. Code lives in an anonymous file that is mapped read-execute and written through its descriptor, so no page is
//! ever writable, and none changes protection under a running thread.

use std::fs::File;
use std::io;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::os::fd::FromRawFd;
use std::os::unix::fs::FileExt;
use std::ptr;

pub const HAS_EXECUTABLE_MEMORY: bool = true;

pub struct Mapping {
    file: File,
    /// Where the mapping starts in the file.
    file_offset: u64,
    address: usize,
    size: usize,
}

impl Mapping {
    /// `perf` looks for names only for anonymous memory, so `for_perf` maps that where the process may write to itself.
    pub fn new(size: usize, for_perf: bool) -> io::Result<Self> {
        if for_perf && let Ok(memory) = File::options().write(true).open("/proc/self/mem") {
            let address = map(size, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS, -1)?;
            return Ok(Self { file: memory, file_offset: address as u64, address, size });
        }
        if file_size_limit() < size as u64 {
            // Growing a file past the limit would raise a fatal signal.
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        // SAFETY: the name is a C string.
        let descriptor = unsafe { libc::memfd_create(c"tierce-code".as_ptr(), libc::MFD_CLOEXEC) };
        if descriptor < 0 {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: the descriptor is open and has no other owner.
        let file = unsafe { File::from_raw_fd(descriptor) };
        file.set_len(size as u64)?;
        Ok(Self { file, file_offset: 0, address: map(size, libc::MAP_SHARED, descriptor)?, size })
    }

    pub fn address(&self) -> usize {
        self.address
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn write(&self, offset: usize, bytes: &[u8]) -> io::Result<()> {
        self.file.write_all_at(bytes, self.file_offset + offset as u64)
    }
}

fn map(size: usize, flags: i32, descriptor: i32) -> io::Result<usize> {
    // SAFETY: the kernel picks the address, so no existing mapping is replaced.
    let address = unsafe { libc::mmap(ptr::null_mut(), size, libc::PROT_READ | libc::PROT_EXEC, flags, descriptor, 0) };
    if address == libc::MAP_FAILED { Err(io::Error::last_os_error()) } else { Ok(address as usize) }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: this is the range that `new` mapped, and all code in it kept the mapping alive.
        unsafe { libc::munmap(self.address as *mut libc::c_void, self.size) };
    }
}

#[allow(clippy::unnecessary_cast, reason = "the limit is narrower on 32-bit systems")]
fn file_size_limit() -> u64 {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: the pointer is to a live `rlimit`, which a failure leaves unchanged.
    unsafe { libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit) };
    limit.rlim_cur as u64
}

/// Runs `before` ahead of each fork, and `after` in both processes.
pub fn around_fork(before: extern "C" fn(), after: extern "C" fn()) {
    // SAFETY: the handlers are safe functions that last as long as this library.
    unsafe { libc::pthread_atfork(Some(before), Some(after), Some(after)) };
}

pub fn stack_bounds() -> Option<Range<usize>> {
    let mut attributes = MaybeUninit::uninit();
    let (mut start, mut size, mut guard) = (ptr::null_mut(), 0, 0);
    // SAFETY: the attributes are read and destroyed only once `pthread_getattr_np` has initialized them, and the other
    // pointers are to live locals.
    let status = unsafe {
        if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) != 0 {
            return None;
        }
        libc::pthread_attr_getguardsize(attributes.as_ptr(), &mut guard);
        let status = libc::pthread_attr_getstack(attributes.as_ptr(), &mut start, &mut size);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
        status
    };
    // Older C libraries count the guard as part of the stack.
    (status == 0).then(|| start as usize + guard..start as usize + size)
}
