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
        if self.ops[op].loc != loc {
            self.ops[op].loc = loc;
            self.record.note(Edit::OpChanged(op));
        }
    }

    /// Sets the attribute `name`: a property if the op declares or has a property of that name, and
    /// otherwise a discardable attribute.
    #[track_caller]
    pub fn set_attr(&mut self, op: impl Into<Op>, name: impl AsRef<[u8]>, value: Attr) {
        self.update_attr(op.into(), self.ident(name), Some(value));
    }

    /// Sets the discardable attribute `name`. An undeclared op can also have a property of that
    /// name, which stays as it is.
    ///
    /// # Panics
    ///
    /// If the schema of `op` has a property called `name`.
    #[doc(alias = "setDiscardableAttr")]
    #[track_caller]
    pub fn set_discardable_attr(&mut self, op: impl Into<Op>, name: impl AsRef<[u8]>, value: Attr) {
        let op = op.into();
        let name = self.ident(name);
        let info = op.op_name(self).info(self);
        assert!(
            info.schema.is_none() || !info.properties.names.contains(&name),
            "'{}' is a property of '{}'",
            name.display(self),
            op.name(self)
        );
        let mut entries = op.discardable_attrs(self).to_vec();
        entries.push(NamedAttr { name, value });
        self.store_discardable_attrs(op, Some(self.dict_attr(&entries)));
    }

    /// Removes the attribute `name`, and returns it. A property with a default goes back to the
    /// default.
    #[track_caller]
    pub fn remove_attr(&mut self, op: impl Into<Op>, name: impl AsRef<[u8]>) -> Option<Attr> {
        let op = op.into();
        let old = op.attr(self, &name)?;
        self.update_attr(op, self.ident(name), None);
        Some(old)
    }

    /// Sets a declared property, through the key that `#[op]` generates for it.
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

    /// Replaces all the properties. The properties of an undeclared op may be any attribute.
    #[doc(alias = "setPropertiesFromAttribute")]
    #[track_caller]
    pub fn set_properties(&mut self, op: impl Into<Op>, mut properties: Option<Attr>) {
        let op = op.into();
        if let Some(properties) = properties {
            properties.check_own(self);
        }
        let info = op.op_name(self).info(self);
        if info.has_named_properties(self, properties) {
            properties = info.complete_properties(self, properties, &[]);
        }
        if self.ops[op].properties != properties {
            self.ops[op].properties = properties;
            self.record.note(Edit::OpChanged(op));
        }
    }

    /// Sets each of `attrs` as [`set_attr`](Self::set_attr) does, but rebuilds the dictionary of
    /// discardable attributes only once.
    #[track_caller]
    pub fn set_attrs(&mut self, op: impl Into<Op>, attrs: &[NamedAttr]) {
        let op = op.into();
        let Some(checked) = self.dict_attr_unless_empty(attrs) else { return };
        let ctx = self.ctx.clone();
        let mut discardable = op.discardable_attrs(self).to_vec();
        for &attr in checked.as_dict(&ctx).unwrap_or_default() {
            if self.is_property(op, attr.name) {
                self.update_attr(op, attr.name, Some(attr.value));
            } else {
                discardable.push(attr);
            }
        }
        self.store_discardable_attrs(op, ctx.dict_attr_unless_empty(&discardable));
    }

    /// Whether `op` declares or has a property called `name`.
    #[track_caller]
    fn is_property(&self, op: Op, name: Ident) -> bool {
        op.op_name(self).info(self).properties.names.contains(&name)
            || op.property_entries(self).iter().any(|entry| entry.name == name)
    }

    /// Sets the property or discardable attribute `name`, or removes it if `value` is `None`.
    #[track_caller]
    pub(crate) fn update_attr(&mut self, op: Op, name: Ident, value: Option<Attr>) {
        let updated = |entries: &[NamedAttr]| {
            let mut entries = SmallVec::<[NamedAttr; 8]>::from_slice(entries);
            entries.retain(|entry| entry.name != name);
            if let Some(value) = value {
                entries.push(NamedAttr { name, value });
            }
            self.dict_attr_unless_empty(&entries)
        };
        if self.is_property(op, name) {
            self.set_properties(op, updated(op.property_entries(self)));
        } else {
            self.store_discardable_attrs(op, updated(op.discardable_attrs(self)));
        }
    }

    fn store_discardable_attrs(&mut self, op: Op, attrs: Option<Attr>) {
        if attrs != self.extras_of(&self.ops[op]).attrs {
            self.update_extras(op, |extras| extras.attrs = attrs);
            self.note_layout_spec(op);
            self.record.note(Edit::OpChanged(op));
        }
    }
}
