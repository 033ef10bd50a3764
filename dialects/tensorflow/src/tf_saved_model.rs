//! The variables, assets and initializers of a saved model. All its ops are in generic form.

use regionir::prelude::*;

/// The `tf_saved_model` dialect.
pub fn dialect() -> Dialect {
    Dialect::new("tf_saved_model")
        .undeclared_ops(|_| Traits::NONE)
        .undeclared_properties(properties)
}

fn properties(_: &Context, name: &str) -> Vec<(&'static str, Option<Attr>)> {
    let keys: &[_] = match name {
        "tf_saved_model.global_tensor" => &["is_mutable", "sym_name", "type", "value"],
        "tf_saved_model.session_initializer" => &["initializers"],
        "tf_saved_model.asset" => &["filename", "sym_name"],
        _ => &[],
    };
    keys.iter().map(|&key| (key, None)).collect()
}
