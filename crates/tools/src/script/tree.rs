//! A script's statements as a tree.

use temperament_compiler::script::{Command, Statement};

/// Every statement, each before those of its block.
pub fn walk(statements: &[Statement]) -> Vec<&Statement> {
    let mut all = Vec::new();
    for statement in statements {
        all.push(statement);
        if let Command::Repeat { body, .. }
        | Command::WithEach { body, .. }
        | Command::OnDoing { body, .. } = &statement.command
        {
            all.extend(walk(body));
        }
    }
    all
}

/// Puts what `change` gives in place of each statement that has no block, at any depth.
pub fn rewritten(
    statements: &[Statement],
    change: &impl Fn(&Statement) -> Vec<Command>,
) -> Vec<Statement> {
    let mut changed = Vec::new();
    for statement in statements {
        let mut command = statement.command.clone();
        let commands = match &mut command {
            Command::Repeat { body, .. }
            | Command::WithEach { body, .. }
            | Command::OnDoing { body, .. } => {
                *body = rewritten(body, change);
                vec![command]
            }
            _ => change(statement),
        };
        changed
            .extend(commands.into_iter().map(|it| Statement { span: statement.span, command: it }));
    }
    changed
}
