//! Integers of each width, with Rust's arithmetic as the judge.

use crate::support::{Numbers, call, compile};

/// Two operands of one width.
#[derive(Clone, Copy, Debug)]
struct Case {
    width: u32,
    x: u128,
    y: u128,
}

impl Case {
    fn mask(self) -> u128 {
        u128::MAX >> (128 - self.width)
    }

    fn signed(self, bits: u128) -> i128 {
        (bits << (128 - self.width)) as i128 >> (128 - self.width)
    }

    fn sx(self) -> i128 {
        self.signed(self.x)
    }

    fn sy(self) -> i128 {
        self.signed(self.y)
    }

    fn shift(self) -> Option<u32> {
        (self.y < self.width.into()).then_some(self.y as u32)
    }

    fn can_divide_signed(self) -> bool {
        self.y != 0 && self.sy() != -1
    }

    fn clamp_signed(self, value: i128) -> u128 {
        let largest = (self.mask() >> 1) as i128;
        value.clamp(!largest, largest) as u128
    }

    fn overflows_signed(self, exact: Option<i128>) -> u128 {
        exact.is_none_or(|exact| self.signed(exact as u128) != exact).into()
    }

    fn overflows_unsigned(self, exact: Option<u128>) -> u128 {
        exact.is_none_or(|exact| exact > self.mask()).into()
    }

    /// `x` and `y` joined and shifted left by `amount`, which is at most the width.
    fn funnel(self, amount: u32) -> u128 {
        self.x.unbounded_shl(amount) | self.y.unbounded_shr(self.width - amount)
    }
}

/// Gives `None` where the op has no defined result.
type Model = fn(Case) -> Option<u128>;

/// Ops that compute `%r` of type `T` from `%x` and `%y`.
const PLAIN: &[(&str, Model)] = &[
    ("llvm.add %x, %y : T", |c| Some(c.x.wrapping_add(c.y))),
    ("llvm.sub %x, %y : T", |c| Some(c.x.wrapping_sub(c.y))),
    ("llvm.mul %x, %y : T", |c| Some(c.x.wrapping_mul(c.y))),
    ("llvm.udiv %x, %y : T", |c| c.x.checked_div(c.y)),
    ("llvm.urem %x, %y : T", |c| c.x.checked_rem(c.y)),
    ("llvm.sdiv %x, %y : T", |c| c.can_divide_signed().then(|| (c.sx() / c.sy()) as u128)),
    ("llvm.srem %x, %y : T", |c| c.can_divide_signed().then(|| (c.sx() % c.sy()) as u128)),
    ("llvm.shl %x, %y : T", |c| Some(c.x << c.shift()?)),
    ("llvm.lshr %x, %y : T", |c| Some(c.x >> c.shift()?)),
    ("llvm.ashr %x, %y : T", |c| Some((c.sx() >> c.shift()?) as u128)),
    ("llvm.intr.smax(%x, %y) : (T, T) -> T", |c| Some(c.sx().max(c.sy()) as u128)),
    ("llvm.intr.umin(%x, %y) : (T, T) -> T", |c| Some(c.x.min(c.y))),
    ("llvm.intr.ctpop(%x) : (T) -> T", |c| Some(c.x.count_ones().into())),
    (r#""llvm.intr.ctlz"(%x) <{is_zero_poison = false}> : (T) -> T"#, |c| {
        Some((c.x.leading_zeros() + c.width - 128).into())
    }),
    (r#""llvm.intr.cttz"(%x) <{is_zero_poison = false}> : (T) -> T"#, |c| {
        Some(c.x.trailing_zeros().min(c.width).into())
    }),
    (r#""llvm.intr.abs"(%x) <{is_int_min_poison = false}> : (T) -> T"#, |c| {
        Some(c.sx().unsigned_abs())
    }),
    ("llvm.intr.bitreverse(%x) : (T) -> T", |c| Some(c.x.reverse_bits() >> (128 - c.width))),
    ("llvm.intr.bswap(%x) : (T) -> T", |c| {
        c.width.is_multiple_of(16).then(|| c.x.swap_bytes() >> (128 - c.width))
    }),
    ("llvm.intr.fshl(%x, %y, %y) : (T, T, T) -> T", |c| {
        Some(c.funnel((c.y % u128::from(c.width)) as u32))
    }),
    ("llvm.intr.fshr(%x, %y, %y) : (T, T, T) -> T", |c| {
        Some(c.funnel(c.width - (c.y % u128::from(c.width)) as u32))
    }),
    ("llvm.intr.uadd.sat(%x, %y) : (T, T) -> T", |c| Some(c.x.saturating_add(c.y).min(c.mask()))),
    ("llvm.intr.usub.sat(%x, %y) : (T, T) -> T", |c| Some(c.x.saturating_sub(c.y))),
    ("llvm.intr.sadd.sat(%x, %y) : (T, T) -> T", |c| {
        Some(c.clamp_signed(c.sx().saturating_add(c.sy())))
    }),
    ("llvm.intr.ssub.sat(%x, %y) : (T, T) -> T", |c| {
        Some(c.clamp_signed(c.sx().saturating_sub(c.sy())))
    }),
];

/// Ops that compute a flag.
const COMPARISONS: &[(&str, Model)] = &[
    ("eq", |c| Some((c.x == c.y).into())),
    ("ne", |c| Some((c.x != c.y).into())),
    ("ult", |c| Some((c.x < c.y).into())),
    ("uge", |c| Some((c.x >= c.y).into())),
    ("sle", |c| Some((c.sx() <= c.sy()).into())),
    ("sgt", |c| Some((c.sx() > c.sy()).into())),
];
const OVERFLOWS: &[(&str, Model)] = &[
    ("uadd", |c| Some(c.overflows_unsigned(c.x.checked_add(c.y)))),
    ("usub", |c| Some(c.overflows_unsigned(c.x.checked_sub(c.y)))),
    ("umul", |c| Some(c.overflows_unsigned(c.x.checked_mul(c.y)))),
    ("sadd", |c| Some(c.overflows_signed(c.sx().checked_add(c.sy())))),
    ("ssub", |c| Some(c.overflows_signed(c.sx().checked_sub(c.sy())))),
    ("smul", |c| Some(c.overflows_signed(c.sx().checked_mul(c.sy())))),
];

/// Runs `body`, which computes `%r` of type `result`, at many widths. The operands and the result go
/// through memory, so loads and stores of each width are tested too.
fn check(body: &str, result: &str, model: Model) {
    const WIDTHS: [u32; 11] = [1, 7, 8, 16, 24, 32, 48, 64, 65, 112, 128];
    let function = |width: u32| {
        let text = format!(
            "llvm.func @f{width}(%a: !llvm.ptr, %b: !llvm.ptr, %out: !llvm.ptr) {{
               %x = llvm.load %a : !llvm.ptr -> T
               %y = llvm.load %b : !llvm.ptr -> T
               {body}
               llvm.store %r, %out : {result}, !llvm.ptr
               llvm.return
             }}"
        );
        text.replace('T', &format!("i{width}"))
    };
    let executable = compile(&WIDTHS.map(function).concat());
    let mut numbers = Numbers(20);
    for width in WIDTHS {
        let name = &format!("f{width}");
        for round in 0..300 {
            let mask = u128::MAX >> (128 - width);
            let y = if round % 2 == 0 { numbers.wide() } else { numbers.below(130) as u128 };
            let case = Case { width, x: numbers.wide() & mask, y: y & mask };
            let Some(expected) = model(case) else { continue };
            let mut actual = 0_u128;
            call!(executable, name(&raw const case.x, &raw const case.y, &raw mut actual) -> ());
            assert_eq!(actual, expected & mask, "{body} on {case:x?}");
        }
    }
}

#[test]
fn arithmetic_agrees_with_rust() {
    for &(op, model) in PLAIN {
        check(&format!("%r = {op}"), "T", model);
    }
}

#[test]
fn comparisons_agree_with_rust() {
    for &(predicate, model) in COMPARISONS {
        check(&format!(r#"%r = llvm.icmp "{predicate}" %x, %y : T"#), "i1", model);
    }
}

#[test]
fn overflow_flags_agree_with_rust() {
    for &(name, model) in OVERFLOWS {
        let body = format!(
            r#"%both = "llvm.intr.{name}.with.overflow"(%x, %y) : (T, T) -> !llvm.struct<(T, i1)>
               %r = llvm.extractvalue %both[1] : !llvm.struct<(T, i1)>"#
        );
        check(&body, "i1", model);
    }
}

#[test]
fn integers_beyond_128_bits_divide_and_shift() {
    // The dividend is `(x << n) * y + z`, where `z` is less than `y`.
    let executable = compile(
        r#"llvm.func @f(%x: i128, %y: i128, %z: i128, %n: i8) -> i1 {
          %wx = llvm.sext %x : i128 to i500
          %wy = llvm.zext %y : i128 to i500
          %wz = llvm.zext %z : i128 to i500
          %wn = llvm.zext %n : i8 to i500
          %shifted = llvm.shl %wx, %wn : i500
          %product = llvm.mul %shifted, %wy : i500
          %quotient = llvm.sdiv %product, %wy : i500
          %back = llvm.ashr %quotient, %wn : i500
          %magnitude = "llvm.intr.abs"(%product) <{is_int_min_poison = false}> : (i500) -> i500
          %dividend = llvm.add %magnitude, %wz : i500
          %remainder = llvm.urem %dividend, %wy : i500
          %0 = llvm.icmp "eq" %back, %wx : i500
          %1 = llvm.icmp "eq" %remainder, %wz : i500
          %2 = llvm.and %0, %1 : i1
          llvm.return %2 : i1
        }"#,
    );
    let mut numbers = Numbers(7);
    for _ in 0..200 {
        let x = numbers.wide();
        let y = numbers.wide().max(1);
        let z = numbers.wide() % y;
        let n = numbers.below(240) as u8;
        assert!(call!(executable, "f"(x, y, z, n) -> bool), "{x:x} {y:x} {z:x} {n}");
    }
}

#[test]
fn an_oversized_shift_stays_within_its_width() {
    let executable = compile(
        "llvm.func @f(%x: i32, %n: i32) -> i32 {
          %a = llvm.trunc %x : i32 to i5
          %b = llvm.trunc %n : i32 to i5
          %0 = llvm.shl %a, %b : i5
          %1 = llvm.freeze %0 : i5
          %2 = llvm.zext %1 : i5 to i32
          llvm.return %2 : i32
        }",
    );
    assert!((5..32).all(|amount| call!(executable, "f"(31, amount) -> u32) < 32));
}
