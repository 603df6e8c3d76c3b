//! Finding the runs of statements that may be regions, in all of a file's functions.

use clang_sys::*;

use crate::native::clang::Cursor;
use crate::read::position;
use crate::refusal::Refusal;
use crate::regions::{Candidate, Finder};

/// Each further statement of a region makes the analysis of all the others slower.
const MAX_STATEMENTS: usize = 12;

pub fn is_loop(cursor: Cursor<'_>) -> bool {
    matches!(
        cursor.kind,
        CXCursor_ForStmt | CXCursor_WhileStmt | CXCursor_DoStmt | CXCursor_CXXForRangeStmt
    )
}

/// Where a statement is.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub function: Cursor<'a>,
    /// Whether code that stands before it can run after it.
    pub can_repeat: bool,
}

impl Finder {
    /// Returns the bodies of the functions that it has searched.
    pub fn search_scope<'a>(&mut self, scope: Cursor<'a>) -> Vec<Cursor<'a>> {
        let mut bodies = Vec::new();
        for member in scope.children().into_iter().filter(|it| !it.is_in_system_header()) {
            match member.kind {
                CXCursor_Namespace | CXCursor_LinkageSpec | CXCursor_StructDecl
                | CXCursor_ClassDecl => {
                    bodies.extend(self.search_scope(member));
                }
                CXCursor_FunctionTemplate..=CXCursor_ClassTemplatePartialSpecialization => {
                    self.pass_over(
                        member,
                        "it is in a template",
                        "call the template from a loop in a plain function",
                    );
                }
                _ if member.is_function() => bodies.extend(self.search_function(member)),
                _ => {}
            }
        }
        bodies
    }

    fn search_function<'a>(&mut self, function: Cursor<'a>) -> Option<Cursor<'a>> {
        let body = function.children().pop().filter(|it| it.kind == CXCursor_CompoundStmt)?;
        let head =
            self.reader.source.get(function.span().start..function.offset()).unwrap_or_default();
        let is_constant = head.windows(9).any(|it| it == b"constexpr" || it == b"consteval");
        if is_constant
            || function.parent().kind == CXCursor_ClassTemplate
            || function.parent().kind == CXCursor_ClassTemplatePartialSpecialization
        {
            self.pass_over(
                body,
                "it is in a template or a `constexpr` function",
                "call that from a loop in a plain function",
            );
            return None;
        }
        let all = body.descendants();
        if all.iter().any(|&it| self.reader.has_hidden_statement(it)) {
            self.pass_over(
                body,
                "a range-based `for` of its function starts with a statement",
                "move that before its loop",
            );
            return None;
        }
        for lambda in all.into_iter().filter(|it| it.kind == CXCursor_LambdaExpr) {
            self.pass_over(lambda, "it is in a lambda", "make that a function");
        }
        let can_repeat = self.reader.survey.add(function);
        self.search_inside(body, Context { function, can_repeat });
        Some(body)
    }

    fn pass_over(&mut self, code: Cursor<'_>, why: &str, remedy: &'static str) {
        for at in code.descendants().into_iter().filter(|&it| is_loop(it)).map(position) {
            self.remarks.refused(&at, &Refusal::anywhere(why, remedy));
        }
    }

    fn search_inside<'a>(&mut self, cursor: Cursor<'a>, context: Context<'a>) {
        let children = cursor.children();
        let parts = match cursor.kind {
            CXCursor_CompoundStmt => return self.search_list(&children, context),
            CXCursor_DoStmt => &children[..1],
            CXCursor_IfStmt => &children[1..],
            CXCursor_ForStmt
            | CXCursor_WhileStmt
            | CXCursor_CXXForRangeStmt
            | CXCursor_SwitchStmt
            | CXCursor_CaseStmt
            | CXCursor_DefaultStmt
            | CXCursor_LabelStmt => &children[children.len().saturating_sub(1)..],
            // Nothing may come between a pragma and its loop, or `try` and its braces.
            CXCursor_UnexposedStmt | CXCursor_CXXTryStmt | CXCursor_CXXCatchStmt => {
                return children.iter().for_each(|&inner| self.search_inside(inner, context));
            }
            _ => &[],
        };
        let context = Context { can_repeat: context.can_repeat || is_loop(cursor), ..context };
        parts.iter().for_each(|&part| self.search_list(&[part], context));
    }

    fn search_list<'a>(&mut self, list: &[Cursor<'a>], context: Context<'a>) {
        let mut run: Vec<Candidate<'_>> = Vec::new();
        for &cursor in list {
            // What follows a region could not see its declarations, and a region starts with a loop.
            let may_join =
                cursor.kind != CXCursor_DeclStmt && !(run.is_empty() && cursor.is_expression());
            match may_join.then(|| self.reader.outermost(cursor, context.function)) {
                // A helper's loops are regions where it is defined.
                Some(Ok(it)) if it.loops().is_empty() || !it.loops_in_source().is_empty() => {
                    run.push((cursor, it))
                }
                Some(Err(refusal)) => self.give_up(cursor, &refusal, context),
                _ => {}
            }
            if run.len() == MAX_STATEMENTS
                || run.last().is_some_and(|(last, _)| last.span() != cursor.span())
            {
                self.offload(&std::mem::take(&mut run), context);
            }
        }
        self.offload(&run, context);
    }

    /// Offloads the run, or else as much as it can of it.
    fn offload<'a>(&mut self, run: &[Candidate<'a>], context: Context<'a>) {
        let has_loops = |(_, statement): &Candidate<'_>| !statement.loops().is_empty();
        let (Some(first), Some(last)) =
            (run.iter().position(has_loops), run.iter().rposition(has_loops))
        else {
            return;
        };
        let run = &run[first..=last];
        let Err(refusal) = self.attempt(run, context) else { return };
        if let [(cursor, _)] = run {
            return self.give_up(*cursor, &refusal, context);
        }
        let culprit =
            refusal.at.and_then(|at| run.iter().rposition(|(it, _)| it.span().start <= at.offset));
        let parts = match culprit {
            Some(at) => vec![&run[..at], &run[at..=at], &run[at + 1..]],
            None => run.chunks(1).collect(),
        };
        parts.into_iter().for_each(|part| self.offload(part, context));
    }

    fn give_up<'a>(&mut self, cursor: Cursor<'a>, refusal: &Refusal, context: Context<'a>) {
        let mut looped = cursor;
        while let (CXCursor_UnexposedStmt, [inner]) = (looped.kind, &looped.children()[..]) {
            looped = *inner;
        }
        if is_loop(looped) {
            self.remarks.refused(&position(looped), refusal);
        }
        self.search_inside(cursor, context);
    }
}
