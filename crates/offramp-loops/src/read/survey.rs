//! What a whole function does with its variables, which one statement does not show.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use clang_sys::*;

use super::{ASSIGNMENTS, STEPS, converted, declaration_of, without_parentheses};
use crate::native::clang::Cursor;

/// Each table goes by the offset of a declaration.
#[derive(Default)]
pub struct Survey {
    /// Whether each function has labels that `goto` can reach.
    functions: HashMap<usize, bool>,
    pub(super) mentions: HashMap<usize, Vec<usize>>,
    /// The pointers that are given a value that follows from their own.
    pub(super) stepped: HashSet<usize>,
    /// Those that a pointer, a reference or a lambda may reach.
    pub escaping: HashSet<usize>,
    /// The stretches of text in which a pointer has been assigned anew.
    definitions: HashMap<usize, Vec<Range<usize>>>,
}

pub(super) fn assigns(cursor: Cursor<'_>) -> bool {
    match cursor.kind {
        CXCursor_UnaryOperator => STEPS.contains(&cursor.unary_operator()),
        _ => ASSIGNMENTS.contains(&cursor.binary_operator()),
    }
}

/// The variable that an operator's first operand is.
pub(super) fn first_operand(cursor: Cursor<'_>) -> Option<usize> {
    let operand = without_parentheses(*cursor.children().first()?);
    (operand.kind == CXCursor_DeclRefExpr).then(|| declaration_of(operand))
}

/// Whether an lvalue that is operand `position` of `parent` may be bound to something, given
/// whether `parent` may.
fn may_bind(parent: Cursor<'_>, position: usize, is_bound: bool) -> bool {
    match parent.kind {
        CXCursor_ParenExpr => is_bound,
        CXCursor_ConditionalOperator => is_bound && position > 0,
        // C++ gives these lvalues. In C nothing is bound but by `&`, which these cannot follow.
        _ if assigns(parent) && position == 0 => is_bound && !is_postfix(parent),
        CXCursor_UnaryOperator
            if (CXUnaryOperator_Deref..=CXUnaryOperator_LNot)
                .contains(&parent.unary_operator()) =>
        {
            false
        }
        CXCursor_ArraySubscriptExpr => false,
        CXCursor_BinaryOperator => is_bound && position == 1,
        // Loading drops `const`, and binding to a reference adds it.
        _ if converted(parent).is_some() => parent.ty().constant() != 0,
        CXCursor_CompoundStmt
        | CXCursor_IfStmt
        | CXCursor_ForStmt
        | CXCursor_WhileStmt
        | CXCursor_DoStmt
        | CXCursor_CaseStmt
        | CXCursor_DefaultStmt
        | CXCursor_LabelStmt => false,
        _ => true,
    }
}

fn is_postfix(cursor: Cursor<'_>) -> bool {
    (CXUnaryOperator_PostInc..=CXUnaryOperator_PostDec).contains(&cursor.unary_operator())
}

impl Survey {
    /// Returns whether the function has labels.
    pub fn add(&mut self, function: Cursor<'_>) -> bool {
        if let Some(&has_labels) = self.functions.get(&function.offset()) {
            return has_labels;
        }
        let (mut pending, mut definitions) = (vec![(function, false)], Vec::new());
        let (mut has_labels, mut has_cases) = (false, false);
        while let Some((cursor, is_bound)) = pending.pop() {
            let children = cursor.children();
            match cursor.kind {
                CXCursor_LabelStmt => has_labels = true,
                CXCursor_SwitchStmt => has_cases = true,
                CXCursor_DeclRefExpr => {
                    self.mentions.entry(declaration_of(cursor)).or_default().push(cursor.offset());
                    self.escaping.extend(is_bound.then(|| declaration_of(cursor)));
                }
                CXCursor_LambdaExpr => {
                    let names = cursor.descendants().into_iter();
                    let names = names.filter(|it| it.kind == CXCursor_DeclRefExpr);
                    self.escaping.extend(names.map(declaration_of));
                }
                CXCursor_CompoundStmt => {
                    definitions.extend(children.iter().flat_map(|&it| defined(it, cursor)));
                }
                // Without a first clause, the first child would be the test or the step.
                CXCursor_ForStmt if children.len() == 4 => {
                    definitions.extend(defined(children[0], cursor))
                }
                _ if assigns(cursor) && cursor.ty().is_pointer() => {
                    let is_anew = !defined(cursor, cursor).is_empty();
                    self.stepped.extend(first_operand(cursor).filter(|_| !is_anew));
                }
                _ => {}
            }
            let children = children.into_iter().enumerate();
            pending.extend(children.map(|(at, child)| (child, may_bind(cursor, at, is_bound))));
        }
        // A jump could pass an assignment by.
        for (pointer, span) in definitions.into_iter().filter(|_| !has_labels && !has_cases) {
            self.definitions.entry(pointer).or_default().push(span);
        }
        self.functions.insert(function.offset(), has_labels);
        has_labels
    }

    /// Whether nothing can read what the statement at `span` leaves in a pointer, even a later run
    /// of that statement, given that it assigns the pointer before it reads it.
    pub(super) fn is_dead_after(&self, pointer: usize, span: &Range<usize>) -> bool {
        let definitions = self.definitions.get(&pointer).map_or(&[][..], Vec::as_slice);
        let elsewhere =
            || definitions.iter().filter(|it| it.end <= span.start || span.end <= it.start);
        let is_unaffected = |at: &usize| span.contains(at) || elsewhere().any(|it| it.contains(at));
        !self.escaping.contains(&pointer)
            && self.mentions.get(&pointer).into_iter().flatten().all(is_unaffected)
    }
}

/// The pointers that a statement of `scope` assigns anew, and how far that reaches.
fn defined(statement: Cursor<'_>, scope: Cursor<'_>) -> Vec<(usize, Range<usize>)> {
    match (statement.binary_operator(), &statement.children()[..]) {
        (CXBinaryOperator_Comma, &[first, second]) => {
            [defined(first, scope), defined(second, scope)].concat()
        }
        (CXBinaryOperator_Assign, &[target, value]) if target.ty().is_pointer() => {
            let is_read = |pointer: &usize| {
                let mut names = value.descendants().into_iter();
                names.any(|it| it.kind == CXCursor_DeclRefExpr && declaration_of(it) == *pointer)
            };
            let pointer = first_operand(statement).filter(|it| !is_read(it));
            Vec::from_iter(pointer.map(|it| (it, statement.span().start..scope.span().end)))
        }
        _ => Vec::new(),
    }
}
