use regionir::prelude::*;

#[derive(DialectAttr)]
#[dialect_attr("t.node", format = "`<` struct(params) `>`")]
pub struct NodeAttr {
    #[list]
    child: Attr,
}

fn main() {}
