//! Motives, and their claims and stages.

use super::{Builder, Built, Failed, Pair, Pairs, Place, inner, keyword, split_block, take};
use crate::syntax::ast::{
    ActionCall, Claim, Claimed, ExprId, ExprKind, Flow, Motive, MotiveLine, Stage, StageLine,
};
use crate::syntax::keywords::Setting;
use temperament_grammar::Rule;

impl<'a> Builder<'a> {
    pub(super) fn motive(&mut self, pair: Pair<'a>) -> Built<Motive> {
        let (mut header, block) = split_block(pair, Rule::motive_lines);
        let mode = self.mode(&mut header);
        let head =
            self.name(&mut header).and_then(|name| Ok((name, self.list(header, Self::target)?)));
        let block = block.ok_or(Failed)?;
        let lines = self.lines(block, Place::Motive, Self::motive_line, MotiveLine::Broken);
        head.map(|(name, targets)| Motive { mode, name, targets, lines })
    }

    fn motive_line(&mut self, pair: Pair<'a>) -> Built<MotiveLine> {
        if let Some(Setting::Motive(line)) = self.table_setting(&pair) {
            return self.setting(pair).map(line);
        }
        Ok(match keyword(&pair) {
            "let" => MotiveLine::Let(self.binding(pair)?),
            "drain" => MotiveLine::Drain(self.flow(pair)?),
            "fill" => MotiveLine::Fill(self.flow(pair)?),
            "remember" => MotiveLine::Remember(self.binding(pair)?),
            "hold" => self.hold(pair)?,
            "cooldown" | "retry" => self.pause(pair)?,
            "claim" => MotiveLine::Claim(self.claim(pair)?),
            "stage" => MotiveLine::Stage(self.stage(pair)?),
            "do" => MotiveLine::Do(self.action_line(pair)?),
            "assume" => {
                let mut pairs = inner(pair);
                let name = self.name(&mut pairs)?;
                let field = take(&mut pairs, Rule::name).map(|field| self.name_of(&field));
                MotiveLine::Assume { name, field, value: self.value(&mut pairs)? }
            }
            "combine" => {
                let pairs = self.after_keyword(pair);
                self.done(pairs).map(|()| MotiveLine::CombineMean)?
            }
            "weights" => {
                let mut pairs = self.after_keyword(pair);
                let block = self.need(&mut pairs)?;
                MotiveLine::Weights(self.whole_lines(block, Place::Weights, Self::binding)?)
            }
            word => {
                let mut pairs = self.after_keyword(pair);
                let line = if word == "term" { MotiveLine::Term } else { MotiveLine::Factor };
                let name = take(&mut pairs, Rule::name).map(|name| self.name_of(&name));
                line(name, self.value(&mut pairs)?)
            }
        })
    }

    fn action_line(&mut self, pair: Pair<'a>) -> Built<ActionCall> {
        let mut pairs = self.after_keyword(pair);
        self.need(&mut pairs).and_then(|call| self.action_call(call))
    }

    fn hold(&mut self, pair: Pair<'a>) -> Built<MotiveLine> {
        let mut pairs = inner(pair);
        let stray = take(&mut pairs, Rule::stray_colon).map(|stray| self.span(&stray));
        let duration = take(&mut pairs, Rule::sum).map(|sum| self.expr(sum)).transpose()?;
        if let Some(stray) = stray {
            self.stray_before("hold", stray, duration);
        }
        Ok(MotiveLine::Hold { duration, until: self.until(&mut pairs)? })
    }

    pub(super) fn until(&mut self, pairs: &mut Pairs<'a>) -> Built<Option<ExprId>> {
        self.maybe(pairs)?.map(|until| self.condition(&mut inner(until))).transpose()
    }

    fn pause(&mut self, pair: Pair<'a>) -> Built<MotiveLine> {
        let is_cooldown = keyword(&pair) == "cooldown";
        let (_, each) = split_block(pair.clone(), Rule::each);
        let duration = self.setting(pair)?;
        let variable = each.map(|each| self.name(&mut inner(each))).transpose()?;
        Ok(match (is_cooldown, variable) {
            (true, None) => MotiveLine::Cooldown(duration),
            (true, Some(variable)) => MotiveLine::CooldownEach(duration, variable),
            (false, None) => MotiveLine::Retry(duration),
            (false, Some(variable)) => MotiveLine::RetryEach(duration, variable),
        })
    }

    fn flow(&mut self, pair: Pair<'a>) -> Built<Flow> {
        let mut pairs = inner(pair);
        let path = self.path(&mut pairs)?;
        Ok(Flow { item: path.owner, name: path.name, value: self.value(&mut pairs)? })
    }

    fn claim(&mut self, pair: Pair<'a>) -> Built<Claim> {
        let mut pairs = self.after_keyword(pair);
        let subject = self.claimed(&mut pairs)?;
        let has_variant = pairs.peek().is_some_and(|next| next.as_rule() == Rule::path);
        let variant = has_variant.then(|| self.claimed(&mut pairs)).transpose()?;
        Ok(Claim { subject, variant, limit: self.optional_value(&mut pairs)? })
    }

    fn claimed(&mut self, pairs: &mut Pairs<'a>) -> Built<Claimed> {
        let path = self.path(pairs)?;
        let first = path.owner.as_ref().unwrap_or(&path.name);
        let mut value = self.leaf(ExprKind::Name(first.clone()), first.span);
        if path.owner.is_some() {
            let span = first.span.to(path.name.span);
            value = self.leaf(ExprKind::Field(value, path.name.clone()), span);
        }
        Ok(Claimed { path, value })
    }

    fn stage(&mut self, pair: Pair<'a>) -> Built<Stage> {
        let (_, block) = split_block(pair.clone(), Rule::stage_lines);
        let call = self.action_line(pair);
        let lines = block
            .map(|block| self.lines(block, Place::Stage, Self::stage_line, |_| StageLine::Broken));
        Ok(Stage { call: call?, lines: lines.unwrap_or_default() })
    }

    fn stage_line(&mut self, pair: Pair<'a>) -> Built<StageLine> {
        if let Some(Setting::Stage(line)) = self.table_setting(&pair) {
            return self.setting(pair).map(line);
        }
        Ok(match keyword(&pair) {
            "drain" => StageLine::Drain(self.flow(pair)?),
            "fill" => StageLine::Fill(self.flow(pair)?),
            "claim" => StageLine::Claim(self.claim(pair)?),
            "set" => StageLine::Set(self.assignment(pair)?),
            "emit" => StageLine::Emit(self.emit(pair)?),
            _ => StageLine::Always,
        })
    }
}
