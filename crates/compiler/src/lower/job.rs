//! Jobs: a motive's stages.

use super::Lowering;
use super::context::ExprContext;
use super::names::ACTION;
use super::units::Measure;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::inherit::{FlatMotive, MotiveItem};
use crate::syntax::ast::{Line, MotiveLine, Stage, StageLine};
use temperament_runtime::ir::{self, Binary, Does, Op, Placed, Type};
use temperament_runtime::limits::MAX_NESTING;

impl<'a> Lowering<'a> {
    /// `context` has the motive's dice.
    pub(super) fn stage(
        &mut self,
        context: ExprContext<'a, '_>,
        written: &'a Stage,
        motive: &FlatMotive<'a>,
    ) -> Option<ir::Stage> {
        let Stage { call, lines } = written;
        let does = self.action_call(context, call, motive, &ACTION);
        let mut stage = ir::Stage {
            place: self.place(call.span),
            action: 0,
            arguments: Vec::new(),
            when: None,
            until: None,
            lasts: None,
            timeout: None,
            flows: Vec::new(),
            claims: Vec::new(),
            effects: Vec::new(),
            always: false,
        };
        lines.iter().for_each(|line| _ = self.stage_line(context, line, &mut stage));
        let Does::Action(action, arguments) = does? else { return None };
        Some(ir::Stage { action, arguments, ..stage })
    }

    fn stage_line(
        &mut self,
        context: ExprContext<'a, '_>,
        line: &'a Line<StageLine>,
        stage: &mut ir::Stage,
    ) -> Option<()> {
        let plain = ExprContext { dice: None, ..context };
        match &line.kind {
            StageLine::When(id) => {
                let next = self.placed(context, *id, Type::Bool, "`when`")?;
                stage.when = Some(stage.when.map_or(next, |Placed(earlier, place)| {
                    Placed(
                        self.node(Op::Binary(Binary::And, earlier, next.0), Type::Bool, line.span),
                        place,
                    )
                }));
            }
            StageLine::Until(id) => stage.until = self.placed(plain, *id, Type::Bool, "`until`"),
            StageLine::Lasts(id) => {
                stage.lasts = self.measured(context, *id, Measure::Duration, "lasts")
            }
            StageLine::Timeout(id) => {
                stage.timeout = self.measured(context, *id, Measure::Duration, "timeout")
            }
            StageLine::Drain(flow) => stage.flows.push(self.flow(context, flow, "drain")?),
            StageLine::Fill(flow) => stage.flows.push(self.flow(context, flow, "fill")?),
            StageLine::Claim(claim) => stage.claims.push(self.claim(context, claim, line.span)?),
            StageLine::Set(assignment) => stage.effects.push(self.assignment(plain, assignment)?),
            StageLine::Emit(emit) => stage.effects.push(self.emit(plain, emit, line.span)?),
            StageLine::Always => stage.always = true,
            StageLine::Broken => {}
        }
        Some(())
    }

    /// Makes a motive with stages a job, and refuses `resume` in any other. Gives `Some(None)` for
    /// a job with an error.
    pub(super) fn job(
        &mut self,
        flat: &FlatMotive<'a>,
        stages: Vec<Option<ir::Stage>>,
        motive: &mut ir::Motive,
    ) -> Option<Option<Does>> {
        if stages.is_empty() {
            if let Some(line) = resume_line(flat).filter(|_| !flat.is_broken) {
                let message = format!("only a job can resume, and `{}` has no stages", flat.name);
                let help = "write `stage` lines in place of `do`, or remove this line";
                self.report.add(Diagnostic::error(Code::BadJob, line, message).with_help(help));
            }
            return None;
        }
        if let Some((stage, _)) = flat.stages().nth(MAX_NESTING) {
            let message = format!("this passes the limit of {MAX_NESTING} stages");
            let error = Diagnostic::error(Code::LimitExceeded, stage.call.span, message);
            self.report.add(error.with_help("split the job in two"));
        }
        motive.hold.get_or_insert(ir::Hold { duration: None, until: None });
        Some(stages.into_iter().collect::<Option<_>>().map(Does::Stages))
    }
}

fn resume_line(flat: &FlatMotive) -> Option<Span> {
    flat.lines().find_map(|(_, item)| match item {
        MotiveItem::Line(Line { kind: MotiveLine::Resume(_), span, .. }) => Some(*span),
        MotiveItem::Line(_) | MotiveItem::Weight(_) => None,
    })
}
