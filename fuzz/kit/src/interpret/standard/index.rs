//! The index ops. Most are arith ops under another name.

use super::integer;
use crate::interpret::Step;
use crate::interpret::machine::Evaluation;

pub(super) fn evaluate(step: &Step<'_, '_>, name: &str) -> Option<Evaluation> {
    let arith_name = match name {
        "sizeof" => return Some(Ok(vec![step.int_result(0, step.op().index_width(step.ir()))])),
        "add" => "addi",
        "and" => "andi",
        "casts" => "index_cast",
        "castu" => "index_castui",
        "ceildivs" => "ceildivsi",
        "ceildivu" => "ceildivui",
        "cmp" => "cmpi",
        "divs" => "divsi",
        "divu" => "divui",
        "floordivs" => "floordivsi",
        "maxs" => "maxsi",
        "maxu" => "maxui",
        "mins" => "minsi",
        "minu" => "minui",
        "mul" => "muli",
        "or" => "ori",
        "rems" => "remsi",
        "remu" => "remui",
        "shl" => "shli",
        "shrs" => "shrsi",
        "shru" => "shrui",
        "sub" => "subi",
        "xor" => "xori",
        _ => return None,
    };
    integer::evaluate(step, arith_name)
}
