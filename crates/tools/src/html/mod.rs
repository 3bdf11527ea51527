//! Reports for a browser or a spreadsheet.
