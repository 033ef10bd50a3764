//! Changing the attributes and location of an op.

use smallvec::SmallVec;

use crate::{
    Attr, AttrValue, DeclaredOp, Edit, Ident, IntoProperty, Ir, Loc, NamedAttr, Op, Property,
};

impl Ir {
    /// Gives `op` another location.
    #[track_caller]
    pub fn set_loc(&mut self, op: impl Into<Op>, loc: Loc) {
        let op = op.into();
        self.check_own(loc, &[]);
        if std::mem::replace(&mut self.ops[op].loc, loc) != loc {
            self.record.note(Edit::OpChanged(op));
        }
    }

    /// Sets the attribute `name`: a property if the op declares or has one of that name, and
    /// otherwise a discardable one.
    #[track_caller]
    pub fn set_attr(&mut self, op: impl Into<Op>, name: impl AsRef<[u8]>, value: Attr) {
        self.update_attr(op.into(), self.ident(name), Some(value));
    }

    /// Removes the attribute `name`, and returns it. A property with a default goes back to that.
    #[track_caller]
    pub fn remove_attr(&mut self, op: impl Into<Op>, name: impl AsRef<[u8]>) -> Option<Attr> {
        let op = op.into();
        let old = op.attr(self, &name)?;
        self.update_attr(op, self.ident(name), None);
        Some(old)
    }

    /// Sets a declared property, by the key that `#[op]` gives it.
    #[track_caller]
    pub fn set_property<O: DeclaredOp, T: AttrValue>(
        &mut self,
        op: O,
        property: Property<O, T>,
        value: impl IntoProperty<T>,
    ) {
        let op = op.into();
        let name = property.name_in(self, op.op_name(self));
        self.update_attr(op, name, Some(value.into_property(self)));
    }

    /// Replaces all the properties. Those of an undeclared op may be any attribute.
    #[doc(alias = "setPropertiesFromAttribute")]
    #[track_caller]
    pub fn set_properties(&mut self, op: impl Into<Op>, mut properties: Option<Attr>) {
        let op = op.into();
        properties.inspect(|properties| properties.check_own(self));
        let info = op.op_name(self).info(self);
        if info.sorts_properties(self, properties) {
            properties = info.complete_properties(self, properties, &[]);
        }
        if std::mem::replace(&mut self.ops[op].properties, properties) != properties {
            self.record.note(Edit::OpChanged(op));
        }
    }

    #[track_caller]
    pub(crate) fn update_attr(&mut self, op: Op, name: Ident, value: Option<Attr>) {
        let updated = |entries: &[NamedAttr]| {
            let kept = entries.iter().copied().filter(|entry| entry.name != name);
            let entries: SmallVec<[_; 8]> =
                kept.chain(value.map(|value| NamedAttr { name, value })).collect();
            (!entries.is_empty()).then(|| self.dict_attr(&entries))
        };
        let declared = &op.op_name(self).info(self).properties.names;
        let properties = op.property_entries(self);
        if declared.contains(&name) || properties.iter().any(|entry| entry.name == name) {
            return self.set_properties(op, updated(properties));
        }
        let attrs = updated(op.discardable_attrs(self));
        if attrs != self.extras_of(&self.ops[op]).attrs {
            self.update_extras(op, |extras| extras.attrs = attrs);
            self.record.note(Edit::OpChanged(op));
        }
    }
}
