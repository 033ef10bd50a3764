use regionir::prelude::*;

#[derive(DialectAttr)]
#[dialect_attr("t.node", format = "`<` $children `>`")]
pub struct NodeAttr {
    #[list]
    children: Vec<Attr>,
}

fn main() {}
