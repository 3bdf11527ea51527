//! The codes of the errors that parsing and name resolution report, each with its explanation.

mod files;
mod meaning;
mod names;
mod syntax;

use super::Entry;

macro_rules! codes {
    ($($file:ident { $($code:ident = $entry:ident,)* })*) => {
        /// An error can't be reported without a code, and a code can't exist without its entry.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Code {
            $($($code,)*)*
        }

        /// In the manual's order.
        pub const ALL: &[&[Entry]] = &[$(&[$($file::$entry,)*],)*];

        impl From<Code> for &'static str {
            fn from(code: Code) -> &'static str {
                match code {
                    $($(Code::$code => $file::$entry.code,)*)*
                }
            }
        }
    };
}

codes! {
    syntax {
        UnexpectedText = UNEXPECTED_TEXT,
        IncompleteLine = INCOMPLETE_LINE,
        UnknownKeyword = UNKNOWN_KEYWORD,
        MisplacedLine = MISPLACED_LINE,
        ReservedWord = RESERVED_WORD,
        MissingBrace = MISSING_BRACE,
        ExtraBrace = EXTRA_BRACE,
        UnmatchedParenthesis = UNMATCHED_PARENTHESIS,
        UnclosedText = UNCLOSED_TEXT,
        ForeignOperator = FOREIGN_OPERATOR,
        SingleEquals = SINGLE_EQUALS,
        ChainedComparison = CHAINED_COMPARISON,
        ForeignComment = FOREIGN_COMMENT,
        StrayPunctuation = STRAY_PUNCTUATION,
        DecimalComma = DECIMAL_COMMA,
        BadNumber = BAD_NUMBER,
        BadUnit = BAD_UNIT,
        BadTime = BAD_TIME,
        LookalikeCharacter = LOOKALIKE_CHARACTER,
        InvisibleCharacter = INVISIBLE_CHARACTER,
        TableRow = TABLE_ROW,
        RatioParts = RATIO_PARTS,
    }
    names {
        UnknownName = UNKNOWN_NAME,
        AmbiguousName = AMBIGUOUS_NAME,
        DuplicateName = DUPLICATE_NAME,
        ShadowedName = SHADOWED_NAME,
        WrongKind = WRONG_KIND,
        OutOfScope = OUT_OF_SCOPE,
        CircularDefinition = CIRCULAR_DEFINITION,
        NeedsOverride = NEEDS_OVERRIDE,
        NothingInherited = NOTHING_INHERITED,
        BadExtension = BAD_EXTENSION,
    }
    meaning {
        TypeMismatch = TYPE_MISMATCH,
        WrongArguments = WRONG_ARGUMENTS,
        NotConstant = NOT_CONSTANT,
        BadValue = BAD_VALUE,
        MissingUnit = MISSING_UNIT,
        PercentLeak = PERCENT_LEAK,
        DuplicateSetting = DUPLICATE_SETTING,
        ConflictingSettings = CONFLICTING_SETTINGS,
        MissingSetting = MISSING_SETTING,
        WrongGroup = WRONG_GROUP,
        BadMember = BAD_MEMBER,
        BadSequence = BAD_SEQUENCE,
        BadSource = BAD_SOURCE,
        BadClaim = BAD_CLAIM,
        BadJob = BAD_JOB,
        MisplacedDice = MISPLACED_DICE,
        MisplacedGameTime = MISPLACED_GAME_TIME,
        BadTable = BAD_TABLE,
        MisplacedStatement = MISPLACED_STATEMENT,
    }
    files {
        UnreadableFile = UNREADABLE_FILE,
        MissingFile = MISSING_FILE,
        BadEncoding = BAD_ENCODING,
        MergeConflict = MERGE_CONFLICT,
        FileTooLarge = FILE_TOO_LARGE,
        TooManyErrors = TOO_MANY_ERRORS,
        NestingTooDeep = NESTING_TOO_DEEP,
        ChainTooLong = CHAIN_TOO_LONG,
        LimitExceeded = LIMIT_EXCEEDED,
        BrokenContract = BROKEN_CONTRACT,
    }
}
