//! Tokens.

use crate::Atom;
use crate::ast::{BinaryOp, LogicalOp, Span};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: TokenKind,
    pub follows_newline: bool,
    /// A name or string with an escape, or a template with one that only a tag may see.
    pub has_escape: bool,
    /// A number or string that strict code refuses.
    pub is_legacy_octal: bool,
    pub start: u32,
    pub end: u32,
    /// Of a name, a keyword or a private name.
    pub atom: Atom,
}

impl Token {
    pub fn span(&self) -> Span {
        Span { start: self.start, end: self.end }
    }

    /// Whether this is the given contextual keyword, which must be spelled without escapes.
    #[inline]
    pub fn is_word(&self, word: Atom) -> bool {
        self.kind == TokenKind::Identifier && self.atom == word && !self.has_escape
    }

    /// Whether this can follow a `.`.
    #[inline]
    pub fn is_name(&self) -> bool {
        self.kind as u8 >= TokenKind::Identifier as u8
    }
}

#[rustfmt::skip]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenKind {
    // What can end an operand without continuing it. See `ends_expression`.
    RightParen, RightBracket, RightBrace, Comma, Semicolon, Colon,

    End,
    /// The lexer holds the reason.
    Invalid,
    LeftParen, LeftBracket, LeftBrace, Dot, Ellipsis, QuestionDot, Question, Arrow, Bang, Tilde, PlusPlus, MinusMinus,

    Plus, Minus, Star, Slash, Percent, StarStar, ShiftLeft, ShiftRight, ShiftRightUnsigned, Ampersand, Bar, Caret,
    Equal, NotEqual, StrictEqual, StrictNotEqual, Less, LessEqual, Greater, GreaterEqual, And, Or, Coalesce,

    Assign, PlusAssign, MinusAssign, StarAssign, SlashAssign, PercentAssign, StarStarAssign, ShiftLeftAssign,
    ShiftRightAssign, ShiftRightUnsignedAssign, AmpersandAssign, BarAssign, CaretAssign, AndAssign, OrAssign,
    CoalesceAssign,

    Number, BigInt, String,
    /// Template text that ends in `${`.
    TemplatePart,
    /// Template text that ends in a backquote.
    TemplateEnd,
    PrivateName,

    // Everything from here on is a name. See `Token::is_name`.
    Identifier, EscapedKeyword,
    Break, Case, Catch, Class, Const, Continue, Debugger, Default, Delete, Do, Else, Enum, Export, Extends, False,
    Finally, For, Function, If, Import, In, Instanceof, New, Null, Return, Super, Switch, This, Throw, True, Try,
    Typeof, Var, Void, While, With,
}

#[derive(Clone, Copy)]
pub(crate) enum Operator {
    Binary(BinaryOp),
    Logical(LogicalOp),
}

impl TokenKind {
    #[inline]
    pub fn ends_expression(self) -> bool {
        self as u8 <= Self::Colon as u8
    }

    #[inline]
    pub fn is_assignment(self) -> bool {
        (Self::Assign as u8..=Self::CoalesceAssign as u8).contains(&(self as u8))
    }

    /// How tightly it binds as a binary operator, or zero if it is none.
    #[inline]
    pub const fn precedence(self) -> u8 {
        use TokenKind::*;
        match self {
            Coalesce => 1,
            Or => 2,
            And => 3,
            Bar => 4,
            Caret => 5,
            Ampersand => 6,
            Equal | NotEqual | StrictEqual | StrictNotEqual => 7,
            Less | LessEqual | Greater | GreaterEqual | In | Instanceof => 8,
            ShiftLeft | ShiftRight | ShiftRightUnsigned => 9,
            Plus | Minus => 10,
            Star | Slash | Percent => 11,
            StarStar => 12,
            _ => 0,
        }
    }

    /// The operator of a binary expression or a compound assignment.
    #[inline]
    pub fn operator(self) -> Option<Operator> {
        use TokenKind::*;
        Some(Operator::Binary(match self {
            And | AndAssign => return Some(Operator::Logical(LogicalOp::And)),
            Or | OrAssign => return Some(Operator::Logical(LogicalOp::Or)),
            Coalesce | CoalesceAssign => return Some(Operator::Logical(LogicalOp::Coalesce)),
            Plus | PlusAssign => BinaryOp::Add,
            Minus | MinusAssign => BinaryOp::Subtract,
            Star | StarAssign => BinaryOp::Multiply,
            Slash | SlashAssign => BinaryOp::Divide,
            Percent | PercentAssign => BinaryOp::Remainder,
            StarStar | StarStarAssign => BinaryOp::Power,
            ShiftLeft | ShiftLeftAssign => BinaryOp::ShiftLeft,
            ShiftRight | ShiftRightAssign => BinaryOp::ShiftRight,
            ShiftRightUnsigned | ShiftRightUnsignedAssign => BinaryOp::ShiftRightUnsigned,
            Ampersand | AmpersandAssign => BinaryOp::BitAnd,
            Bar | BarAssign => BinaryOp::BitOr,
            Caret | CaretAssign => BinaryOp::BitXor,
            Equal => BinaryOp::Equal,
            NotEqual => BinaryOp::NotEqual,
            StrictEqual => BinaryOp::StrictEqual,
            StrictNotEqual => BinaryOp::StrictNotEqual,
            Less => BinaryOp::Less,
            LessEqual => BinaryOp::LessEqual,
            Greater => BinaryOp::Greater,
            GreaterEqual => BinaryOp::GreaterEqual,
            In => BinaryOp::In,
            Instanceof => BinaryOp::Instanceof,
            _ => return None,
        }))
    }
}
