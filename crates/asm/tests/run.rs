//! Runs generated code and compares it with Rust.
#![cfg(all(target_arch = "x86_64", target_os = "linux"))]

use tierce_asm::Size::{B8, B16, B32, B64};
use tierce_asm::{Assembler, Cond, ExecutableCode, FloatCond, Fpr, Gpr, Load, Mem, Rounding, Src, regs};

const INTEGERS: [i64; 9] = [0, 1, -1, 5, 200, 0x8000, i32::MAX as i64, i32::MIN as i64, 0x1234_5678_9ABC_DEF0];
const DOUBLES: [f64; 7] = [0.0, -0.0, 1.5, -2.5, 4e9, f64::INFINITY, f64::NAN];
const REGISTERS: [Gpr; 6] =
    [regs::TEMPS[0], regs::TEMPS[1], regs::TEMPS[2], regs::TEMPS[3], regs::SAVED[0], regs::SAVED[1]];
const ASSEMBLERS: [fn() -> Assembler; 2] = [Assembler::new, Assembler::for_oldest_cpu];

/// A function of two words, which `body` finds at `slot(0)` and `slot(1)`.
fn function(mut asm: Assembler, body: impl FnOnce(&mut Assembler)) -> impl Fn(i64, i64) -> i64 {
    asm.enter_from_c(32);
    asm.store(B64, slot(0), regs::C_ARGUMENTS[0]);
    asm.store(B64, slot(1), regs::C_ARGUMENTS[1]);
    body(&mut asm);
    asm.return_to_c(32);
    let code = ExecutableCode::publish(asm.finish().bytes()).unwrap();
    // SAFETY: the code follows the C convention, and the closure keeps it alive.
    move |a, b| unsafe { std::mem::transmute::<usize, extern "C" fn(i64, i64) -> i64>(code.address())(a, b) }
}

fn slot(index: i32) -> Mem {
    Mem::new(regs::SP, index * 8)
}

fn pairs<T: Copy>(values: &[T]) -> impl Iterator<Item = (T, T)> {
    values.iter().flat_map(move |&a| values.iter().map(move |&b| (a, b)))
}

#[test]
fn arithmetic_works_in_any_registers_and_keeps_the_others() {
    type Case = (fn(&mut Assembler, Gpr, Gpr, Gpr), fn(i32, i32) -> i32);
    let cases: [Case; 11] = [
        (|m, d, a, b| m.add(B32, d, a, b), i32::wrapping_add),
        (|m, d, a, b| m.sub(B32, d, a, b), i32::wrapping_sub),
        (|m, d, a, b| m.mul(B32, d, a, b), i32::wrapping_mul),
        (|m, d, a, b| m.xor(B32, d, a, b), |a, b| a ^ b),
        (|m, d, a, b| m.shl(B32, d, a, b), |a, b| a.wrapping_shl(b as u32)),
        (|m, d, a, b| m.sar(B32, d, a, b), |a, b| a.wrapping_shr(b as u32)),
        (|m, d, a, b| m.shr(B32, d, a, b), |a, b| (a as u32).wrapping_shr(b as u32) as i32),
        (|m, d, a, b| m.div32(true, d, a, b), |a, b| a / b),
        (|m, d, a, b| m.rem32(false, d, a, b), |a, b| (a as u32 % b as u32) as i32),
        (|m, d, a, _| m.clz32(d, a), |a, _| a.leading_zeros() as i32),
        (|m, d, a, _| m.load(Load::I8, d, a), |a, _| a as i8 as i32),
    ];
    for (new, (emit, expect)) in ASSEMBLERS.into_iter().flat_map(|new| cases.map(|case| (new, case))) {
        for (dst, (a, b)) in REGISTERS.into_iter().flat_map(|dst| pairs(&REGISTERS).map(move |pair| (dst, pair))) {
            let (x, y) = (if a == b { 37 } else { -1000 }, 37);
            // The result is the sum of all the registers.
            let run = function(new(), |asm| {
                REGISTERS.into_iter().for_each(|reg| asm.mov(B64, reg, 1i64 << 40));
                asm.mov(B64, a, slot(0));
                asm.mov(B64, b, slot(1));
                emit(asm, dst, a, b);
                REGISTERS[1..].iter().for_each(|&reg| asm.add(B64, regs::RESULT, regs::RESULT, reg));
            });
            let value = |reg| match reg {
                _ if reg == dst => i64::from(expect(x, y) as u32),
                _ if reg == a => x.into(),
                _ if reg == b => y.into(),
                _ => 1 << 40,
            };
            assert_eq!(run(x.into(), y.into()), REGISTERS.map(value).iter().sum(), "{dst:?} {a:?} {b:?}");
        }
    }
}

#[test]
fn comparisons_take_every_size_and_operand() {
    use Cond::*;
    for cond in [Eq, Ne, Lt, Le, Gt, Ge, Below, BelowEq, Above, AboveEq, NoBits, AnyBits] {
        for (size, unused) in [(B8, 24), (B16, 16), (B32, 0)] {
            for (x, y) in pairs(&INTEGERS) {
                let expected = cond.holds((x as i32) << unused, (y as i32) << unused);
                let (a, b) = (regs::C_ARGUMENTS[0], regs::C_ARGUMENTS[1]);
                let forms: [(Src, Src); 5] = [
                    (a.into(), b.into()),
                    (a.into(), y.into()),
                    (slot(0).into(), y.into()),
                    (x.into(), b.into()),
                    (slot(0).into(), slot(1).into()),
                ];
                for (a, b) in forms {
                    let run = function(Assembler::new(), |asm| asm.set(size, cond, regs::RESULT, a, b));
                    assert_eq!(run(x, y) == 1, expected, "{size:?} {a:?} {cond:?} {b:?}");
                }
            }
        }
    }
}

#[test]
fn wide_immediates_and_overflow() {
    for (x, y) in pairs(&INTEGERS) {
        let run = function(Assembler::new(), |asm| asm.sub(B64, regs::RESULT, regs::C_ARGUMENTS[0], y));
        assert_eq!(run(x, 0), x.wrapping_sub(y));
        let run = function(Assembler::new(), |asm| {
            let overflow = asm.label();
            asm.mov(B32, regs::RESULT, 1);
            asm.mul_checked(B32, regs::SAVED[2], regs::C_ARGUMENTS[0], y, overflow);
            asm.mov(B32, regs::RESULT, 0);
            asm.bind(overflow);
        });
        assert_eq!(run(x, 0) == 1, (x as i32).checked_mul(y as i32).is_none());
    }
}

#[test]
fn doubles_follow_ieee() {
    use FloatCond::*;
    type Case = (fn(&mut Assembler, Fpr, Fpr, Fpr), fn(f64, f64) -> f64);
    let cases: [Case; 7] = [
        (Assembler::sub_f64, |a, b| a - b),
        (Assembler::div_f64, |a, b| a / b),
        (Assembler::mul_f64, |a, b| a * b),
        (Assembler::min_f64, |a, b| if a.is_nan() || !b.is_nan() && a.total_cmp(&b).is_lt() { a } else { b }),
        (|m, d, a, _| m.neg_f64(d, a), |a, _| -a),
        (|m, d, a, _| m.sqrt_f64(d, a), |a, _| a.sqrt()),
        (|m, d, a, _| m.round_f64(Rounding::Down, d, a), |a, _| a.floor()),
    ];
    let (a, b) = (Fpr(1), Fpr(9));
    let load = |asm: &mut Assembler| {
        asm.load_f64(a, slot(0));
        asm.load_f64(b, slot(1));
    };
    for (x, y) in pairs(&DOUBLES) {
        let bits = (x.to_bits() as i64, y.to_bits() as i64);
        for (new, (emit, expect)) in ASSEMBLERS.into_iter().flat_map(|new| cases.map(|case| (new, case))) {
            for dst in [a, b, Fpr(12)] {
                let run = function(new(), |asm| {
                    load(asm);
                    emit(asm, dst, a, b);
                    asm.f64_to_bits(regs::RESULT, dst);
                });
                let result = f64::from_bits(run(bits.0, bits.1) as u64);
                assert_eq!(format!("{result:?}"), format!("{:?}", expect(x, y)));
            }
        }
        for cond in [Eq, Lt, Le, Gt, Ge, Ordered, NeAndOrdered].into_iter().flat_map(|cond| [cond, cond.negated()]) {
            let run = function(Assembler::new(), |asm| {
                let taken = asm.label();
                load(asm);
                asm.set_f64(cond, regs::RESULT, a, b);
                asm.branch_f64(cond, a, b, taken);
                asm.sub(B64, regs::RESULT, regs::RESULT, 10);
                asm.bind(taken);
            });
            assert_eq!(run(bits.0, bits.1), if cond.holds(x, y) { 1 } else { -10 }, "{x} {cond:?} {y}");
        }
    }
}

#[test]
fn branches_reach_across_every_distance() {
    for filler in 0..80 {
        let run = function(Assembler::new(), |asm| {
            let done = asm.label();
            asm.mov(B32, regs::RESULT, 0);
            asm.align(16);
            let top = asm.here();
            asm.count_down(B32, slot(0), 1, done);
            (0..filler).for_each(|_| asm.add(B32, regs::RESULT, regs::RESULT, 1));
            asm.jump(top);
            asm.bind(done);
        });
        assert_eq!(run(3, 0), 3 * filler);
    }
}

#[test]
fn tables_data_and_c_calls() {
    extern "C" fn subtract(a: i64, b: i64) -> i64 {
        a - b
    }
    let run = function(Assembler::new(), |asm| {
        let [a, b, index, ..] = regs::C_ARGUMENTS;
        let (call, read, done) = (asm.label(), asm.label(), asm.label());
        asm.mov(B64, index, a);
        asm.jump_table(index, &[read, call]);
        asm.bind(call);
        asm.call_c(subtract as *const () as usize, &[b.into(), a.into()]);
        asm.jump(done);
        asm.bind(read);
        let data = asm.data(&[0, 0, 7, 1]);
        asm.lea_label(regs::SAVED[1], data);
        asm.load(Load::U16, regs::RESULT, Mem::indexed(regs::SAVED[1], b, 2, 0));
        asm.bind(done);
    });
    assert_eq!((run(1, 10), run(0, 1)), (9, 263));
}

#[test]
fn the_stack_has_bounds() {
    let bounds = std::thread::Builder::new().stack_size(1 << 20).spawn(tierce_asm::stack_bounds).unwrap();
    assert!(bounds.join().unwrap().unwrap().len() > 1 << 19);
}

#[test]
fn rust_enters_and_is_entered() {
    extern "C" fn digits(vm: usize, frame: usize, count: u64, new_target: u64) -> u64 {
        (vm * 1000 + frame * 100) as u64 + count * 10 + new_target
    }
    tierce_asm::script_entry!(fn entry = digits);
    let (vm, frame) = (std::ptr::without_provenance_mut(7), std::ptr::without_provenance_mut(2));
    // SAFETY: the entry treats the pointers as numbers.
    assert_eq!(unsafe { tierce_asm::enter(entry(), vm, frame, 3, 4) }, 7234);
    tierce_asm::with_registers_on_stack(|address| assert!(tierce_asm::stack_bounds().unwrap().contains(&address)));
}
