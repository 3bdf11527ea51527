//! As much HTTP as one page needs, for this machine's user alone.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use temperament::inspector::wire::is_token;

const MOST_HEAD_BYTES: u64 = 16 << 10;
const MOST_BODY_BYTES: usize = 32 << 10;
const STALL: Duration = Duration::from_secs(5);

pub enum Request {
    Page,
    Ask(Vec<u8>),
}

/// Answers one request. `answer` gives the type of its content, and the content.
pub fn serve(
    mut stream: &TcpStream,
    token: &str,
    answer: impl FnOnce(Request) -> (&'static str, String),
) -> io::Result<()> {
    stream.set_read_timeout(Some(STALL))?;
    stream.set_write_timeout(Some(STALL))?;
    let (status, (kind, content)) = match read(stream, token)? {
        Ok(request) => ("200 OK", answer(request)),
        Err((status, cause)) => (status, ("text/plain", format!("{cause}\n"))),
    };
    let head = format!(
        "HTTP/1.1 {status}\r\nContent-Type: {kind}; charset=utf-8\r\nContent-Length: {}\r\n\
         Cache-Control: no-store\r\nReferrer-Policy: same-origin\r\nX-Content-Type-Options: nosniff\r\n\
         X-Frame-Options: DENY\r\nConnection: close\r\n\r\n",
        content.len()
    );
    stream.write_all((head + &content).as_bytes())?;
    // Closing on unread bytes would reset the connection, and lose the answer.
    stream.shutdown(std::net::Shutdown::Write)?;
    io::copy(&mut stream.take(1 << 20), &mut io::sink()).map(drop)
}

fn read(
    stream: &TcpStream,
    token: &str,
) -> io::Result<Result<Request, (&'static str, &'static str)>> {
    let (mut reader, mut head) = (BufReader::new(stream), Vec::new());
    let mut limited = reader.by_ref().take(MOST_HEAD_BYTES);
    while !head.ends_with(b"\r\n\r\n") && limited.read_until(b'\n', &mut head)? > 0 {}
    let mut headers = [httparse::EMPTY_HEADER; 64];
    let mut request = httparse::Request::new(&mut headers);
    if !request.parse(&head).is_ok_and(|it| it.is_complete()) {
        return Ok(Err((
            "400 Bad Request",
            "The request is malformed, or its head is over 16 KiB.",
        )));
    }
    let header = |name: &str| {
        let found = request.headers.iter().find(|it| it.name.eq_ignore_ascii_case(name));
        found.map(|it| String::from_utf8_lossy(it.value))
    };
    // Another name for this address would be a page's way round the browser's own rules.
    let port = stream.local_addr()?.port();
    let is_own =
        |host: &str| ["127.0.0.1", "localhost"].iter().any(|it| host == format!("{it}:{port}"));
    let host = header("host").filter(|host| is_own(host));
    if host.is_none_or(|host| header("origin").is_some_and(|it| it != format!("http://{host}"))) {
        return Ok(Err(("403 Forbidden", "Only the inspector's own page may ask.")));
    }
    let path = request.path.and_then(|it| it.strip_prefix('/')?.split_once('/'));
    let Some((_, rest)) = path.filter(|(given, _)| is_token(given, token)) else {
        return Ok(Err(("403 Forbidden", "Open the address that `temperament inspect` printed.")));
    };
    Ok(match (request.method, rest, header("content-length").and_then(|it| it.parse().ok())) {
        (Some("GET"), "", _) => Ok(Request::Page),
        (Some("POST"), "ask", Some(length @ ..=MOST_BODY_BYTES)) => {
            let mut body = vec![0; length];
            reader.read_exact(&mut body)?;
            Ok(Request::Ask(body))
        }
        (Some("POST"), "ask", _) => {
            Err(("413 Content Too Large", "A request needs a length of at most 32 KiB."))
        }
        _ => Err(("404 Not Found", "There is only the one page.")),
    })
}
