//! Dependency order and cycles, without recursion: chains of any length fit a small stack.

/// Nodes that all reach each other, in rising order.
pub struct Component {
    pub nodes: Vec<usize>,
    pub is_cycle: bool,
}

/// The strongly connected components of a graph, each after all that it points to.
pub fn components(edges: &[Vec<usize>]) -> Vec<Component> {
    const UNSEEN: usize = 0;
    const DONE: usize = usize::MAX;
    // Tarjan's algorithm, with a node's height on the `open` stack as its number.
    let mut lowest = vec![UNSEEN; edges.len()];
    let mut found = Vec::with_capacity(edges.len());
    let mut open = Vec::new();
    let mut path: Vec<(usize, usize, usize)> = Vec::new();
    for start in 0..edges.len() {
        let mut entering = (lowest[start] == UNSEEN).then_some(start);
        loop {
            if let Some(node) = entering.take() {
                open.push(node);
                lowest[node] = open.len();
                path.push((node, open.len(), 0));
            }
            let Some((node, height, next_edge)) = path.last_mut() else { break };
            match edges[*node].get(*next_edge) {
                Some(&next) if lowest[next] == UNSEEN => entering = Some(next),
                Some(&next) => {
                    lowest[*node] = lowest[*node].min(lowest[next]);
                    *next_edge += 1;
                }
                None => {
                    if lowest[*node] == *height {
                        let mut nodes = open.split_off(*height - 1);
                        nodes.sort_unstable();
                        nodes.iter().for_each(|&member| lowest[member] = DONE);
                        let is_cycle = nodes.len() > 1 || edges[*node].contains(node);
                        found.push(Component { nodes, is_cycle });
                    }
                    path.pop();
                }
            }
        }
    }
    found
}

impl Component {
    /// A shortest way round a cycle, from `start` back to it.
    pub fn circle(&self, edges: &[Vec<usize>], start: usize) -> Vec<usize> {
        let mut came_from = rustc_hash::FxHashMap::default();
        let mut queue = std::collections::VecDeque::from([start]);
        while let Some(node) = queue.pop_front() {
            for &next in &edges[node] {
                if self.nodes.binary_search(&next).is_ok() && !came_from.contains_key(&next) {
                    came_from.insert(next, node);
                    queue.push_back(next);
                }
            }
        }
        let mut circle = vec![start];
        while let Some(previous) = came_from.remove(&circle[circle.len() - 1]) {
            circle.push(previous);
        }
        circle.reverse();
        circle
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dependencies_come_first_and_cycles_stay_together() {
        let edges = [vec![1], vec![2, 4], vec![3], vec![1], vec![4], vec![]];
        let found = components(&edges);
        let shapes: Vec<_> = found.iter().map(|it| (it.nodes.clone(), it.is_cycle)).collect();
        let expected = [(vec![4], true), (vec![1, 2, 3], true), (vec![0], false), (vec![5], false)];
        assert_eq!(shapes, expected);
        assert_eq!(found[1].circle(&edges, 2), [2, 3, 1, 2]);
        assert_eq!(found[0].circle(&edges, 4), [4, 4]);
    }
}
