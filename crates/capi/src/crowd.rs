//! The bulk calls, written once for a world and for a part of one.

use std::ffi::CString;
use std::mem::MaybeUninit;
use std::ops::Range;

use temperament::{Agent, Column, Error, Field, Part, Sense, Var, World};

use crate::columns::{TmtColumn, TmtSkipped, TmtSpan};
use crate::decisions::Lent;
use crate::names::TmtHandle;
use crate::pointers::{array, output};
use crate::staging::Staging;
use crate::status::{Result, status_of};
use crate::text::c_string;
use crate::world::TmtAgent;

type Skipped = temperament::Result<Vec<(Agent, Error)>>;
type Fields<'a> = &'a [(Field, Column<'a>)];

pub(crate) trait Crowd {
    fn set(&mut self, columns: &[(Var, Column<'_>)], may_skip: bool) -> Skipped;
    fn see_one(
        &mut self,
        agent: Agent,
        sense: Sense,
        ids: &[u64],
        fields: Fields<'_>,
    ) -> Result<()>;
    fn see_each(
        &mut self,
        sense: Sense,
        spans: &[Range<usize>],
        ids: &[u64],
        fields: Fields<'_>,
        may_skip: bool,
    ) -> Skipped;
}

macro_rules! crowds {
    ($($crowd:ty),+) => {$(
        impl Crowd for $crowd {
            fn set(&mut self, columns: &[(Var, Column<'_>)], may_skip: bool) -> Skipped {
                match may_skip {
                    true => self.set_columns_or_skip(columns),
                    false => self.set_columns(columns).map(|()| Vec::new()),
                }
            }

            fn see_one(
                &mut self,
                agent: Agent,
                sense: Sense,
                ids: &[u64],
                fields: Fields<'_>,
            ) -> Result<()> {
                Ok(self.see_columns(agent, sense, ids, fields)?)
            }

            fn see_each(
                &mut self,
                sense: Sense,
                spans: &[Range<usize>],
                ids: &[u64],
                fields: Fields<'_>,
                may_skip: bool,
            ) -> Skipped {
                match may_skip {
                    true => self.see_all_or_skip(sense, spans, ids, fields),
                    false => self.see_all(sense, spans, ids, fields).map(|()| Vec::new()),
                }
            }
        }
    )+};
}
crowds!(World, Part<'_>);

/// A sense's items, as C gave them.
pub(crate) struct Items {
    pub sense: TmtHandle,
    pub ids: *const u64,
    pub count: usize,
    pub columns: *const TmtColumn,
    pub column_count: usize,
}

/// Where the caller wants the list of skipped agents.
pub(crate) struct Skips<'a> {
    list: &'a mut MaybeUninit<*const TmtSkipped>,
    count: &'a mut MaybeUninit<usize>,
}

impl Skips<'_> {
    pub(crate) unsafe fn wanted(
        list: *mut *const TmtSkipped,
        count: *mut usize,
    ) -> Result<Option<Self>> {
        if list.is_null() && count.is_null() {
            return Ok(None);
        }
        unsafe {
            Ok(Some(Skips {
                list: output(list, "skipped")?,
                count: output(count, "skipped_count")?,
            }))
        }
    }
}

/// Memory for what goes in and what is lent out, reused from one call to the next.
#[derive(Default)]
pub(crate) struct Buffers {
    pub decisions: Lent,
    staging: Staging,
    spans: Vec<Range<usize>>,
    agents: Vec<Agent>,
    skipped: Vec<TmtSkipped>,
    errors: Vec<CString>,
}

impl Buffers {
    pub(crate) unsafe fn set_columns(
        &mut self,
        crowd: &mut impl Crowd,
        columns: *const TmtColumn,
        column_count: usize,
        count: usize,
        skips: Option<Skips<'_>>,
    ) -> Result<()> {
        let skipped = {
            let columns =
                unsafe { self.staging.read(columns, column_count, count, Var::from_bits) }?;
            crowd.set(&columns, skips.is_some())?
        };
        self.lend(&skipped, skips);
        Ok(())
    }

    pub(crate) unsafe fn see(
        &mut self,
        crowd: &mut impl Crowd,
        agent: TmtAgent,
        items: Items,
    ) -> Result<()> {
        let Items { sense, ids, count, columns, column_count } = items;
        let ids = unsafe { array(ids, count, "ids") }?;
        let fields = unsafe { self.staging.read(columns, column_count, count, Field::from_bits) }?;
        crowd.see_one(agent.into(), Sense::from_bits(sense), ids, &fields)
    }

    pub(crate) unsafe fn see_all(
        &mut self,
        crowd: &mut impl Crowd,
        spans: *const TmtSpan,
        span_count: usize,
        items: Items,
        skips: Option<Skips<'_>>,
    ) -> Result<()> {
        let Items { sense, ids, count, columns, column_count } = items;
        let range = |span: &TmtSpan| {
            span.start as usize..(span.start as usize).saturating_add(span.count as usize)
        };
        self.spans.clear();
        self.spans.extend(unsafe { array(spans, span_count, "spans") }?.iter().map(range));
        let ids = unsafe { array(ids, count, "ids") }?;
        let skipped = {
            let fields =
                unsafe { self.staging.read(columns, column_count, count, Field::from_bits) }?;
            crowd.see_each(Sense::from_bits(sense), &self.spans, ids, &fields, skips.is_some())?
        };
        self.lend(&skipped, skips);
        Ok(())
    }

    pub(crate) unsafe fn agents(
        &mut self,
        agents: *const TmtAgent,
        count: usize,
    ) -> Result<&[Agent]> {
        let agents = unsafe { array(agents, count, "agents") }?;
        self.agents.clear();
        self.agents.extend(agents.iter().map(|agent| Agent::from(*agent)));
        Ok(&self.agents)
    }

    fn lend(&mut self, skipped: &[(Agent, Error)], skips: Option<Skips<'_>>) {
        let Some(Skips { list, count }) = skips else { return };
        self.errors.clear();
        self.errors.extend(skipped.iter().map(|(_, error)| c_string(error.to_string())));
        self.skipped.clear();
        self.skipped.extend(skipped.iter().zip(&self.errors).map(|((agent, error), text)| {
            TmtSkipped { agent: (*agent).into(), error: text.as_ptr(), status: status_of(error) }
        }));
        list.write(self.skipped.as_ptr());
        count.write(self.skipped.len());
    }
}
