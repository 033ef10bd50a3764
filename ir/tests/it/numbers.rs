//! Integers, floats and elements.

use proptest::prelude::*;
use regionir_ir::*;

use crate::support::{new_ir, seeded};

#[test]
fn every_small_float_survives_text_and_f64() {
    let ir = new_ir();
    for &format in FloatFormat::ALL.iter().filter(|format| format.width() <= 16) {
        for bits in (0..1 << format.width()).step_by(if format.width() > 8 { 37 } else { 1 }) {
            let float = Float::from_bits(format, bits);
            assert!(
                float.to_f64().is_nan() || Float::from_f64(format, float.to_f64()) == float,
                "{float:?}"
            );
            let attr = ir.attr(AttrKind::Float(float));
            assert_eq!(ir.parse_attr(attr.display(&ir).to_string()).unwrap(), attr, "{float:?}");
        }
    }
}

#[test]
fn floats_round_once_and_print_as_in_mlir() {
    let ir = new_ir();
    for (text, printed) in [
        ("0.1 : f32", "1.000000e-01 : f32"),
        ("1.0e-9 : f32", "9.99999971E-10 : f32"),
        ("123456789.0", "0x419D6F3454000000 : f64"),
        ("-65519.0 : f16", "-6.550400e+04 : f16"),
        ("65520.0 : f16", "0x7C00 : f16"),
        ("1.0e9 : f4E2M1FN", "6.000000e+00 : f4E2M1FN"),
        ("1.0e9 : f8E4M3FN", "0x7F : f8E4M3FN"),
        ("1.0e9 : f8E5M2FNUZ", "0x80 : f8E5M2FNUZ"),
        ("-0.0 : f8E5M2FNUZ", "0.000000e+00 : f8E5M2FNUZ"),
        ("3.0 : f8E8M0FNU", "4.000000e+00 : f8E8M0FNU"),
        ("0.1 : f80", "0x3FFBCCCCCCCCCCCCCCCD : f80"),
        ("-0.1 : f128", "0xBFFB999999999999999999999999999A : f128"),
        ("1.0e400 : f80", "0x452FDA763FC8CB9FF9E6 : f80"),
        ("1.0e5000 : f80", "0x7FFF8000000000000000 : f80"),
        ("1.0e-99999999999999999999 : f128", "0.000000e+00 : f128"),
        ("-1.0e99999999999999999999 : f128", "0xFFFF0000000000000000000000000000 : f128"),
        ("1.0e4999 : f128", "0x7FFF0000000000000000000000000000 : f128"),
        ("6.0e-4966 : f128", "0x1 : f128"),
        ("3.0e-4966 : f128", "0.000000e+00 : f128"),
        ("-00.e+7 : f80", "-0.000000e+00 : f80"),
        ("0.100000000000000005551 : f80", "0.100000000000000005551 : f80"),
        // The nearest `f64` is halfway between two values.
        ("1.00000005960464477539062500001 : f32", "1.00000012 : f32"),
        ("2049.00000000000000000001 : f16", "2.050000e+03 : f16"),
        ("2049.0 : f16", "2.048000e+03 : f16"),
        ("0x3FFF0000000000000000000000000001 : f128", "0x3FFF0000000000000000000000000001 : f128"),
    ] {
        assert_eq!(ir.parse_attr(text).unwrap().display(&ir).to_string(), printed);
    }
}

#[test]
fn integers_wrap_to_their_type() {
    let ir = new_ir();
    let value = |text: &str| ir.parse_attr(text).unwrap().as_int(&ir).unwrap();
    assert_eq!(
        [value("255 : i8"), value("255 : ui8"), value("true")],
        [-1, 255, -1].map(Int::from)
    );
    assert_eq!(ir.int_attr(ir.int_type(4), 24), ir.parse_attr("-8 : i4").unwrap());
    assert_eq!(value("0x100000000000000000000000000000000 : i200"), Int::from(1) << 128);
    assert_eq!(Int::from(-1).wrap_unsigned(128).to::<u128>(), Some(u128::MAX));
}

#[test]
fn equal_elements_are_stored_once() {
    let ir = new_ir();
    let ty = ir.tensor_type(&[Some(3)], ir.int_type(3));
    let attr = ir.dense_int_attr(ty, [-1, 7, 15]).unwrap();
    assert_eq!(attr, ir.dense_int_attr(ty, [-1]).unwrap());
    let elements = attr.as_elements(&ir).unwrap();
    assert!(elements.is_splat() && elements.ints().unwrap().eq([-1; 3].map(Int::from)));
    assert!(ir.dense_int_attr(ty, [1, 2]).is_err() && ir.dense_float_attr(ty, [1.0]).is_err());
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn rounding_to_f32_is_the_hardware_s(bits: u64, exponent in 860u64..1160) {
        let value = f64::from_bits(bits & !(0x7FF << 52) | exponent << 52);
        let float = Float::from_f64(FloatFormat::F32, value);
        prop_assert_eq!(float.to_bits(), (value as f32).to_bits().into());
        prop_assert_eq!(float.to_f64(), f64::from(value as f32));
    }

    #[test]
    fn wide_floats_survive_text(bits: u128, format in prop::sample::select(&FloatFormat::ALL[..7])) {
        let ir = new_ir();
        for float in [Float::from_bits(format, bits), Float::from_f64(format, f64::from_bits(bits as u64))] {
            let attr = ir.attr(AttrKind::Float(float));
            prop_assert_eq!(ir.parse_attr(attr.display(&ir).to_string()).unwrap(), attr);
        }
    }

    /// The decimals are exactly halfway between two neighbours, and just to either side of that.
    #[test]
    fn a_decimal_near_a_tie_rounds_to_the_nearest(bits: u128, scale in 1u32..150, format in prop::sample::select(&[FloatFormat::F32, FloatFormat::F80, FloatFormat::F128][..])) {
        let ir = new_ir();
        let lower = Int::from(bits >> (129 - format.precision()) | 1 << (format.precision() - 1));
        let upper = &lower + &Int::from(1);
        // In units of `10^-(scale + 1)`, this is half of `2^-scale`.
        let half_step = (0..=scale).fold(Int::from(1), |power, _| power * Int::from(5));
        let read = |halves: Int, offset: i32| {
            let digits = &halves * &half_step * Int::from(1000) + Int::from(offset);
            ir.parse_attr(format!("{digits}.0e-{} : {}", scale + 4, format.name())).unwrap()
        };
        let tie = &lower + &upper;
        let [lower, upper] = [lower, upper].map(|exact| read(exact << 1, 0));
        let even = if bits >> (129 - format.precision()) & 1 == 0 { lower } else { upper };
        prop_assert_ne!(lower, upper);
        prop_assert_eq!([-1, 0, 1].map(|offset| read(tie.clone(), offset)), [lower, even, upper]);
    }

    /// MLIR reads every decimal as an `f64` first.
    #[test]
    fn a_printed_decimal_is_the_same_by_way_of_f64(bits: u64, format in prop::sample::select(FloatFormat::ALL)) {
        let float = Float::from_f64(format, f64::from_bits(bits));
        if let Ok(double) = float.to_string().parse() {
            prop_assert_eq!(Float::from_f64(format, double), float);
        }
    }

    #[test]
    fn big_arithmetic_agrees_with_small(a: i128, b: i128, by in 0u32..200) {
        let x = Int::from(a);
        let y = Int::from(b);
        prop_assert_eq!((&x * &y).wrap_signed(128), a.wrapping_mul(b).into());
        prop_assert_eq!((&x + &y).wrap_unsigned(128), (a.wrapping_add(b) as u128).into());
        prop_assert_eq!((&x - &y).wrap_signed(64), (a.wrapping_sub(b) as i64).into());
        let shifted = x.clone() << by;
        prop_assert_eq!(Int::from_le_bytes(&shifted.to_le_bytes()) >> by, x);
    }
}
