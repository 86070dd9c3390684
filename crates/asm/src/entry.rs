//! The doors between Rust and the calling convention of JavaScript functions. They are static code, so a runtime that
//! never compiles needs no executable memory.
//!
//! In that convention [`VM`](crate::regs::VM), [`FRAME`](crate::regs::FRAME) (the callee's) and
//! [`NUMBER_TAG`](crate::regs::NUMBER_TAG) are set and preserved, the argument count and `new.target` are in
//! [`ARGUMENT_COUNT`](crate::regs::ARGUMENT_COUNT) and [`NEW_TARGET`](crate::regs::NEW_TARGET), and no other register
//! survives. On a CPU with no back end it is simply that of [`ScriptFunction`].

/// `(vm, frame, argument count, new.target) -> result`.
pub type ScriptFunction = unsafe extern "C" fn(*mut u8, *mut u64, u64, u64) -> u64;

/// Calls `entry` in the convention of JavaScript functions.
///
/// # Safety
/// `entry` must be generated code or come from [`script_entry!`](crate::script_entry), and the other arguments must be
/// what it expects.
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
#[unsafe(naked)]
pub unsafe extern "C" fn enter(
    entry: usize,
    vm: *mut u8,
    frame: *mut u64,
    argument_count: u64,
    new_target: u64,
) -> u64 {
    std::arch::naked_asm!(
        "push rbp; push rbx; push r12; push r13; push r14; push r15; push rax",
        "mov r13, rsi; mov rbx, rdx; mov rdx, rcx; mov rcx, r8",
        "mov r14, 0xFFFE000000000000",
        "call rdi",
        "pop rcx; pop r15; pop r14; pop r13; pop r12; pop rbx; pop rbp",
        "ret",
    )
}

/// Calls `entry` in the convention of JavaScript functions.
///
/// # Safety
/// `entry` must come from [`script_entry!`](crate::script_entry), and the other arguments must be what it expects.
#[cfg(not(all(target_arch = "x86_64", target_os = "linux")))]
pub unsafe fn enter(entry: usize, vm: *mut u8, frame: *mut u64, argument_count: u64, new_target: u64) -> u64 {
    // SAFETY: here an entry is the C function itself.
    unsafe { std::mem::transmute::<usize, ScriptFunction>(entry)(vm, frame, argument_count, new_target) }
}

/// `script_entry!(pub fn name = function)` defines `fn name() -> usize`, the address of an entry that calls `function`,
/// an `extern "C" fn(vm, frame, argument count, new.target) -> u64`.
#[macro_export]
macro_rules! script_entry {
    ($(#[$doc:meta])* $visibility:vis fn $name:ident = $function:path) => {
        $(#[$doc])*
        #[inline]
        $visibility fn $name() -> usize {
            #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
            #[unsafe(naked)]
            unsafe extern "C" fn script_entry() {
                ::std::arch::naked_asm!("mov rdi, r13; mov rsi, rbx; jmp {}", sym $function)
            }
            #[cfg(not(all(target_arch = "x86_64", target_os = "linux")))]
            let script_entry = $function;
            script_entry as *const () as usize
        }
    };
}

/// Runs `scan` with a stack address above which lie all that the callers hold, in their frames or in registers.
///
/// On CPUs other than x86-64 and AArch64 this rests on the compiler saving the registers that a busy function needs.
#[inline(never)]
pub fn with_registers_on_stack<R>(scan: impl FnOnce(usize) -> R) -> R {
    let mut saved = [0usize; 18];
    save_registers(&mut saved);
    // A register that this function has changed is in its frame, above `saved`; any other is in `saved`.
    let result = scan(std::hint::black_box(saved.as_ptr()).addr());
    std::hint::black_box(&saved);
    result
}

#[inline(always)]
fn save_registers(saved: &mut [usize; 18]) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: this writes eight words of `saved` and nothing else.
    unsafe {
        std::arch::asm!(
            "mov [rax], rbx; mov [rax + 8], rbp; mov [rax + 16], r12; mov [rax + 24], r13",
            "mov [rax + 32], r14; mov [rax + 40], r15; mov [rax + 48], rsi; mov [rax + 56], rdi",
            in("rax") saved.as_mut_ptr(),
            options(nostack, preserves_flags),
        );
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: this writes twelve words of `saved` and nothing else.
    unsafe {
        std::arch::asm!(
            "stp x19, x20, [x0]",
            "stp x21, x22, [x0, #16]",
            "stp x23, x24, [x0, #32]",
            "stp x25, x26, [x0, #48]",
            "stp x27, x28, [x0, #64]",
            "stp x29, x30, [x0, #80]",
            in("x0") saved.as_mut_ptr(),
            options(nostack, preserves_flags),
        );
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    {
        // SAFETY: `saved` is a valid reference. Volatile accesses keep all the words in registers at once.
        unsafe { (&raw mut *saved).write_volatile((&raw const *saved).read_volatile()) };
    }
}
