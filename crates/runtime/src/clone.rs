//! Cloning that reuses memory, for rollback.

/// Implements `Clone`, with a `clone_from` that goes field by field. The derived one doesn't.
macro_rules! clone_by_fields {
    ($name:ident { $($field:ident),+ $(,)? }) => {
        impl Clone for $name {
            fn clone(&self) -> $name {
                $name { $($field: self.$field.clone()),+ }
            }

            fn clone_from(&mut self, source: &$name) {
                $(self.$field.clone_from(&source.$field);)+
            }
        }
    };
}
pub(crate) use clone_by_fields;
