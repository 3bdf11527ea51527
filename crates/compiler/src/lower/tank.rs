//! Tanks, plain and for each item.

use super::context::{ExprContext, Local, Locals};
use super::names::{Meaning, SENSE};
use super::units::Measure;
use super::{Lowering, Reads};
use crate::diagnostic::{Code, Diagnostic};
use crate::kind::{Kind, Set};
use crate::syntax::ast::{Line, Name, TankSetting, Target};
use temperament_runtime::ir::{self, Decay, Op, Range, Type};
use temperament_runtime::limits::MAX_KEEP;

const DEFAULT_KEEP: u32 = 32;

impl<'a> Lowering<'a> {
    pub(super) fn tank(&mut self, name: &Name, settings: &[&'a Line<TankSetting>]) -> ir::Tank {
        let mut tank = ir::Tank {
            name: name.text.clone(),
            place: self.place(name.span),
            range: Range { low: 0.0, high: 100.0 },
            rest: None,
            start: None,
            decay: None,
            fill: None,
            valve: None,
        };
        for line in settings {
            self.tank_setting(self.context(line.span), line.kind, &mut tank);
        }
        tank
    }

    pub(super) fn item_tank(
        &mut self,
        name: &Name,
        settings: &[(&'a Target, &'a Line<TankSetting>)],
        ty: Option<Type>,
    ) -> ir::ItemTank {
        let mut tank = self.tank(name, &[]);
        let mut keep = DEFAULT_KEEP;
        for (Target { variable, sense }, line) in settings {
            let span = variable.span;
            let node = self.find(sense, &SENSE).and(ty).map(|ty| self.node(Op::Local(0), ty, span));
            let mut locals = Locals::default();
            self.declare_local(
                &mut locals,
                variable,
                Local { span, kind: Kind::Target, node, from: 0 },
            );
            let context = self.context(line.span).with(&locals, 0);
            match line.kind {
                TankSetting::Keep(id) => {
                    let context = ExprContext { barred_by: Some("keep"), ..context };
                    keep = self.whole_number(context, id, "`keep`", 0..=MAX_KEEP).unwrap_or(keep);
                }
                setting => self.tank_setting(context, setting, &mut tank),
            }
        }
        let sense = if let Some(Type::Item(sense)) = ty { sense } else { 0 };
        ir::ItemTank { tank, sense, keep }
    }

    /// What an item tank's name means, unless an item's dot would then have two meanings.
    pub(super) fn unless_a_field(&mut self, name: &'a Name, meaning: Meaning) -> Meaning {
        let Meaning::Slot(_, ty @ Type::Item(sense)) = meaning else { return meaning };
        let field = self.vocabulary.fields[sense as usize].get(Set::Value, name.as_str());
        if field.is_none() && name.text != "id" {
            return meaning;
        }
        let message = format!("`{name}` is already a field of `{}`", self.spell(ty));
        let error =
            Diagnostic::error(Code::ShadowedName, name.span, message).with_help("rename the tank");
        self.report.add(match field {
            Some(field) => error.with_label(field.span, "declared here"),
            None => error,
        });
        Meaning::Disputed
    }

    fn tank_setting(
        &mut self,
        context: ExprContext<'a, '_>,
        setting: TankSetting,
        tank: &mut ir::Tank,
    ) {
        let for_all = |word| ExprContext { barred_by: Some(word), ..context };
        let mut level = |id, word, what| {
            self.placed(for_all(word).fixed(Reads::Traits, what), id, Type::Number, what)
        };
        match setting {
            TankSetting::Rest(id) => tank.rest = level(id, "rest", "`rest`"),
            TankSetting::Start(id) => tank.start = level(id, "start", "`start`"),
            TankSetting::Range(bounds) => {
                tank.range = self.range(for_all("range"), bounds, "a range").unwrap_or(tank.range)
            }
            TankSetting::Leak(id) => {
                tank.decay = self.measured(context, id, Measure::Rate, "leak").map(Decay::Leak)
            }
            TankSetting::Halflife(id) => {
                tank.decay =
                    self.measured(context, id, Measure::Duration, "halflife").map(Decay::Halflife);
            }
            TankSetting::Fill(id) => tank.fill = self.measured(context, id, Measure::Rate, "fill"),
            // Inheritance refuses `keep` in a plain tank.
            TankSetting::Keep(_) | TankSetting::Broken => {}
        }
    }
}
