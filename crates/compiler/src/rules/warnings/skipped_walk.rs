use crate::diagnostic::Severity;
use crate::rules::attribution::LocalFinding;
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::context::RuleContext;
use temperament_runtime::ir::{Ir, Reads, Stage, Type};

pub const RULE: Entry = Entry {
    code: "skipped-walk",
    severity: Severity::Warning,
    summary: "A job that resumes passes over the walk to its target.",
    reason: "\
On resuming, the earlier stages are passed over. But whatever interrupted the job has
probably taken the agent elsewhere, so it lies down far from its bed. A stage that is
marked `always` is done again. The rule takes for a walk a stage that is given a
target and changes nothing itself, if its action is called `walk`, `go`, `move` or the
like, or takes a point, or if it has a `timeout` and a later stage needs that target.",
    bad: Text(
        "
sense beds { comfort: 0..1 }
input raid: bool
action flee, walk(beds), lie_down

archetype Sleeper {
  motive flee { when raid }
  motive sleep for b in beds {
    stage walk(b)
    stage lie_down { lasts 8h }
    resume 1h
  }
  decide first { flee, sleep }
}",
    ),
    good: Text(
        "
sense beds { comfort: 0..1 }
input raid: bool
action flee, walk(beds), lie_down

archetype Sleeper {
  motive flee { when raid }
  motive sleep for b in beds {
    stage walk(b) { always }
    stage lie_down { lasts 8h }
    resume 1h
  }
  decide first { flee, sleep }
}",
    ),
};

/// The first word of an action that moves the agent.
const WALKS: [&str; 14] = [
    "approach", "carry", "drive", "fly", "go", "goto", "head", "move", "navigate", "ride", "run",
    "swim", "travel", "walk",
];

pub fn check<'a>(context: &RuleContext<'_, 'a>, found: &mut Vec<LocalFinding<'a>>) {
    let ir = context.checked.ir;
    let mut reads = Reads::new(ir);
    for motive in context.archetype.motives.iter().filter(|it| it.resume.is_some()) {
        let stages = motive.stages();
        // To repeat a walk before the last would lead the agent back to where it is done.
        let mut needed_later = 0;
        let last_walk = stages.iter().enumerate().rev().find(|(_, stage)| {
            let given = stage.arguments.iter().fold(0, |all, it| all | reads.of(it.0).read);
            let is_guarded_trip = stage.timeout.is_some() && given & needed_later != 0;
            needed_later |= reads.of_stage(stage);
            stage.always || (given != 0 && (moves(ir, stage) || is_guarded_trip))
        });
        let Some((position, walk)) = last_walk else { continue };
        let Some(next) = stages.get(position + 1) else { continue };
        if walk.always || walk.lasts.is_some() || !walk.effects.is_empty() {
            continue;
        }
        let [walk_name, next] = [walk, next].map(|it| &ir.actions[it.action as usize].name);
        let message = format!(
            "when `{}` resumes at `{next}`, it passes over `{walk_name}`, wherever the agent is by then",
            motive.name
        );
        let arguments =
            walk.arguments.iter().map(|it| context.checked.sources.one_line(context.span(it.1)));
        let call = temperament_runtime::text::call(walk_name, arguments);
        let help = format!("mark it `always`, as in `stage {call} {{ always }}`");
        found.push(
            context
                .line_finding(RULE.warning(context.span(walk.place), message).with_help(help))
                .blaming_heir(true),
        );
    }
}

fn moves(ir: &Ir, stage: &Stage) -> bool {
    let action = &ir.actions[stage.action as usize];
    let verb = action.name.split('_').next().unwrap_or_default();
    WALKS.contains(&verb) || action.parameters == [Type::Point]
}
