//! Writes MathML and lowered digits as one line of text, since their layout is their meaning: `3/4`, `10^(−4)`, `√50`.

use std::sync::OnceLock;

use unicode_normalization::UnicodeNormalization;

use super::painted::with_sizes;
use super::{Tree, TreeNode};
use crate::role::Role;

/// What nests deeper is written as a plain run.
const MAX_DEPTH: usize = 64;

impl Tree {
    /// A copy in which each formula is a phrase with one text. `None` if there are none.
    pub(crate) fn with_formulas(&self) -> Option<Self> {
        if !self.nodes.iter().any(|node| is_formula_role(node.role)) {
            return None;
        }
        let (depths, mut nodes, mut at) = (self.depths(), Vec::<(usize, TreeNode)>::with_capacity(self.len()), 0);
        while let Some(node) = self.nodes.get(at) {
            let role = match node.role {
                Role::Math | Role::Subscript => Role::Phrase,
                role if is_formula_role(role) => Role::Generic,
                role => role,
            };
            let inside = &self.nodes[at + 1..self.end(at)];
            let text = inside.iter().find(|inner| inner.role == Role::Text);
            let follows_digit = || {
                let before = nodes.iter().rev().take(4).find(|(_, it)| it.role == Role::Text);
                before.is_some_and(|(_, text)| text.name.ends_with(char::is_numeric))
            };
            let written = match (node.role, text) {
                (Role::Math, Some(_)) if inside.iter().all(|inner| !inner.role.is_control()) => {
                    Some(self.formula(at, 0))
                }
                (Role::Subscript, Some(text)) if text.name.starts_with(char::is_numeric) && follows_digit() => {
                    Some(format!("_{}", self.formula(at, 0)))
                }
                _ => None,
            };
            nodes.push((depths[at], TreeNode { role, ..node.clone() }));
            match written.zip(text) {
                Some((name, text)) => {
                    nodes.push((depths[at] + 1, TreeNode { name: name.into(), ..text.clone() }));
                    at = self.end(at);
                }
                None => at += 1,
            }
        }
        Some(Self { nodes: with_sizes(nodes), by_backend_id: OnceLock::new() })
    }

    fn formula(&self, at: usize, depth: usize) -> String {
        let node = &self.nodes[at];
        if node.role == Role::Text || depth == MAX_DEPTH {
            let texts = self.nodes[at..self.end(at)].iter().filter(|node| node.role == Role::Text);
            return texts.flat_map(|text| text.name.chars()).flat_map(upright).collect();
        }
        let children = std::iter::successors(Some(at + 1), |&child| (child < self.end(at)).then(|| self.end(child)));
        let children: Vec<usize> = children.take_while(|&child| child < self.end(at)).collect();
        let parts: Vec<String> = children.iter().map(|&child| self.formula(child, depth + 1)).collect();
        match (node.role, &parts[..]) {
            (Role::Fraction, [above, below]) => format!("{}/{}", operand(above), operand(below)),
            (Role::NthRoot, [base, degree]) => format!("root({base}, {degree})"),
            (Role::MathAbove, [base, above]) => format!("{}^{}", operand(base), operand(above)),
            (Role::MathBelow, [base, below]) => format!("{}_{}", operand(base), operand(below)),
            (Role::MathLimits, [base, below, above]) => {
                format!("{}_{}^{}", operand(base), operand(below), operand(above))
            }
            (Role::MathTable, _) => format!("[{}]", parts.join("; ")),
            (Role::MathRow, _) => parts.join(", "),
            (Role::SquareRoot, _) => format!("√{}", operand(&self.joined(&children, &parts))),
            (Role::MathText, _) => format!(" {} ", parts.concat().trim()),
            _ => self.joined(&children, &parts),
        }
    }

    /// A space ends a fraction or an exponent, so that `x^2 y` does not read as `x^2y`, nor `1 1/2` as `11/2`.
    fn joined(&self, children: &[usize], parts: &[String]) -> String {
        let (mut text, mut was_open) = (String::new(), false);
        for (&child, part) in children.iter().zip(parts).filter(|(_, part)| !part.is_empty()) {
            let role = self.nodes[child].role;
            let runs_on = was_open
                || role == Role::Fraction
                || text.ends_with(char::is_numeric) && part.starts_with(char::is_numeric);
            if runs_on
                && text.ends_with(|c: char| c.is_alphanumeric() || c == ')')
                && part.starts_with(|c: char| c.is_alphanumeric() || c == '(')
            {
                text.push(' ');
            }
            text.push_str(part);
            was_open = part.contains(['/', '^', '_', '√']);
        }
        text
    }
}

fn is_formula_role(role: Role) -> bool {
    use Role::*;
    matches!(
        role,
        Subscript
            | Math
            | Fraction
            | SquareRoot
            | NthRoot
            | MathAbove
            | MathBelow
            | MathLimits
            | MathTable
            | MathRow
            | MathText
    )
}

/// Chrome gives a variable as a mathematical italic letter, which nobody types.
fn upright(c: char) -> Vec<char> {
    match c {
        '\u{1d434}'..='\u{1d467}' | '\u{1d6e2}'..='\u{1d71b}' | 'ℎ' => c.to_string().nfkc().collect(),
        // The invisible signs for applying a function and for multiplying.
        '\u{2061}' => vec![' '],
        '\u{2062}'..='\u{2064}' => Vec::new(),
        _ => vec![c],
    }
}

/// In brackets, unless it is one number or one sign.
fn operand(text: &str) -> String {
    let text = text.trim();
    let is_bracketed =
        text.strip_prefix('(').and_then(|it| it.strip_suffix(')')).is_some_and(|it| !it.contains(['(', ')']));
    let is_function = ["sin", "cos", "tan", "log", "ln", "lim", "max", "min"].contains(&text);
    let is_one = text.chars().count() == 1 || text.chars().all(|c| c.is_numeric() || c == '.');
    if is_one || is_bracketed || is_function { text.to_owned() } else { format!("({text})") }
}
