//! Every lane operation, at every level, against scalar arithmetic.

use proptest::{prelude::*, test_runner::RngSeed};
use stillwatch_compute::{__private::Portable, Block, Isa, LANES, Level, dispatch};

#[derive(Clone, Debug)]
struct Inputs {
    a: Block,
    b: Block,
    bytes: Vec<u8>,
    scalar: i16,
    shift: u32,
    bits: u32,
}

fn inputs() -> impl Strategy<Value = Inputs> {
    let value =
        || prop_oneof![any::<i16>(), -2..3_i16, i16::MIN..i16::MIN + 3, i16::MAX - 2..=i16::MAX];
    let block = || prop::array::uniform32(value()).prop_map(Block);
    let bytes = prop::collection::vec(prop_oneof![Just(0), Just(255), any::<u8>()], 3 * LANES);
    let bits =
        prop_oneof![Just(0), Just(u32::MAX), (0..32).prop_map(|bit| 1_u32 << bit), any::<u32>()];
    (block(), block(), bytes, value(), 0..16_u32, bits)
        .prop_map(|(a, b, bytes, scalar, shift, bits)| Inputs { a, b, bytes, scalar, shift, bits })
}

#[inline(always)]
fn check(isa: impl Isa, level: &str, inputs: &Inputs) {
    let &Inputs { a: Block(p), b: Block(q), ref bytes, scalar, shift, bits } = inputs;
    let (a, b, mask) = (isa.load(&inputs.a), isa.load_slice(&q), isa.mask(bits));
    macro_rules! lanes {
        ($($lanes:expr => |$i:pat_param| $scalar:expr;)*) => {$(
            let expected: [i16; LANES] = std::array::from_fn(|$i| ($scalar) as i16);
            assert_eq!($lanes.block().0, expected, "{} at {level}", stringify!($lanes));
        )*};
    }
    let factor = b.max(-i16::MAX);
    let twice_product = |i: usize| 2 * i64::from(p[i]) * i64::from(q[i].max(-i16::MAX));
    let ([even, odd], [first, second, third]) = (isa.widen_pairs(bytes), isa.widen_triples(bytes));
    lanes! {
        isa.splat(scalar) => |_| scalar;
        isa.widen(&bytes[1..]) => |i| bytes[i + 1];
        even => |i| bytes[2 * i];
        odd => |i| bytes[2 * i + 1];
        first => |i| bytes[3 * i];
        second => |i| bytes[3 * i + 1];
        third => |i| bytes[3 * i + 2];
        a + b => |i| p[i].wrapping_add(q[i]);
        a + scalar => |i| p[i].wrapping_add(scalar);
        a - b => |i| p[i].wrapping_sub(q[i]);
        a * b => |i| p[i].wrapping_mul(q[i]);
        a << shift => |i| p[i] << shift;
        a >> shift => |i| p[i] >> shift;
        a.xor(b) => |i| p[i] ^ q[i];
        a.and(b) => |i| p[i] & q[i];
        a.or(b) => |i| p[i] | q[i];
        a.shr_unsigned(3) => |i| p[i].cast_unsigned() >> 3;
        a.min(b) => |i| p[i].min(q[i]);
        a.max(b) => |i| p[i].max(q[i]);
        a.clamp(-7, 300) => |i| p[i].clamp(-7, 300);
        a.abs() => |i| p[i].wrapping_abs();
        a.saturating_add(b) => |i| p[i].saturating_add(q[i]);
        a.saturating_sub(b) => |i| p[i].saturating_sub(q[i]);
        a.mul_round(factor) => |i| (twice_product(i) + 32_768) >> 16;
        a.mul_dithered(factor, scalar) => |i| (twice_product(i) + i64::from(scalar) + 32_768) >> 16;
        even.ratio(odd) => |i| (64 * u32::from(bytes[2 * i])).checked_div(bytes[2 * i + 1].into()).map_or(127, |ratio| ratio.min(127));
        mask.select(a, scalar) => |i| if bits >> i & 1 == 1 { p[i] } else { scalar };
    }
    let word = |holds: fn(&i16, &i16) -> bool| {
        (0..LANES).map(|i| u32::from(holds(&p[i], &q[i])) << i).sum::<u32>()
    };
    let greater = word(i16::gt);
    let masks = [
        mask.bits(),
        (!mask).bits(),
        a.gt(b).bits(),
        a.lt(b).bits(),
        (mask & a.gt(b)).bits(),
        (mask | a.gt(b)).bits(),
    ];
    assert_eq!(
        masks,
        [bits, !bits, greater, word(i16::lt), bits & greater, bits | greater],
        "{level}"
    );
    assert_eq!([mask.any(), (!mask).any()], [bits != 0, !bits != 0], "{level}");
    assert_eq!(a.sum(), p.iter().copied().map(i32::from).sum(), "{level}");
    assert_eq!(isa.widen(bytes).bytes(), bytes[..LANES], "{level}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_level_computes_what_scalars_do(inputs in inputs()) {
        check(Portable, "portable", &inputs);
        for level in Level::available() {
            dispatch!(level, isa => check(isa, level.name(), &inputs));
        }
    }
}

#[test]
fn levels_are_found_by_name() {
    for level in Level::available() {
        assert_eq!(Level::named(level.name()).map(Level::name), Some(level.name()));
    }
    assert!(Level::named("mmx").is_none());
}
