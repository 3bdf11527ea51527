//! An outcome's plot in the terminal: a row for each value, with its spread drawn beside it.

use temperament_tools::figures::Spread;
use temperament_tools::sweep::{Plot, Sample};

use crate::document::Block;
use crate::output::BOLD;

const WIDTH: usize = 36;

pub fn blocks(plot: &Plot<'_>) -> Vec<Block> {
    let spreads = || plot.samples.iter().filter_map(|sample| sample.spread);
    let low = spreads().map(|it| it.least).fold(f64::INFINITY, f64::min);
    let high = spreads().map(|it| it.greatest).fold(f64::NEG_INFINITY, f64::max);
    let is_spread = !plot.is_bool && spreads().any(|it| it.least < it.greatest);
    let is_judged = plot.samples.iter().any(|sample| sample.passes.is_some());
    let axis = &plot.axes[0];
    let row = |sample: &Sample| {
        let figures = sample.spread.map(|it| [it.least, it.median, it.greatest, it.mean]);
        let figures =
            figures.map_or(["-"; 4].map(String::from), |it| it.map(|it| plot.unit.show(it)));
        // A bool's spread is only ever 0 to 1; its share is the figure.
        let drawn = sample.spread.map(|it| match is_spread {
            true => it,
            false => Spread {
                least: it.mean,
                low: it.mean,
                median: it.mean,
                high: it.mean,
                greatest: it.mean,
                ..it
            },
        });
        let mut cells = vec![axis.label(sample.at[0])];
        cells.extend(figures.into_iter().skip(if is_spread { 0 } else { 3 }));
        cells.push(drawn.map_or(" ".repeat(WIDTH), |spread| bar(spread, low, high)));
        cells.extend(
            is_judged.then(|| if sample.passes == Some(false) { "fails" } else { "passes" }.into()),
        );
        cells
    };
    let mut header = vec![axis.name.as_str()];
    header.extend(if is_spread {
        vec!["least", "median", "greatest", "mean"]
    } else {
        vec![&*plot.figure]
    });
    header.extend([""].into_iter().chain(is_judged.then_some("test")));
    let header: Vec<_> = header.into_iter().map(String::from).collect();
    let mut blocks = Vec::new();
    for (name, samples) in plot.curves() {
        blocks.extend(name.map(|name| Block::Paragraph(BOLD, format!("At {name}:"))));
        let rows = [header.clone()].into_iter().chain(samples.iter().map(row)).collect();
        blocks.push(Block::Table { left: 0, rows });
    }
    blocks
}

/// Thin from the least to the greatest, thick over the middle 80%, and a dot at the median.
fn bar(spread: Spread, low: f64, high: f64) -> String {
    let column = |value: f64| ((value - low) / (high - low) * (WIDTH - 1) as f64).round() as usize;
    let sign = |at: usize| match at {
        _ if at == column(spread.median) => '●',
        _ if (column(spread.low)..=column(spread.high)).contains(&at) => '━',
        _ if (column(spread.least)..=column(spread.greatest)).contains(&at) => '─',
        _ => ' ',
    };
    (0..WIDTH).map(sign).collect()
}
