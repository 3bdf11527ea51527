//! `inspect`, asked as its page would ask, with `drive` as the game. The page has tests of its own.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Instant;

use serde_json::{Value as Json, json};

use crate::folder::{Folder, Running, TIMEOUT, WOLF};

struct Page {
    host: String,
    token: String,
    _server: Running,
}

fn start(folder: &Folder, line: &str) -> Running {
    Running::start(folder.command(line).env("TEMPERAMENT_GAMES", folder.path("games")))
}

fn wolves(folder: &Folder, flags: &str) -> Running {
    let mut game = start(folder, &format!("drive wolf.npc --watch --inspect {flags}"));
    for agent in [1, 2] {
        game.call(json!({"call": "spawn", "agent": agent, "archetype": "Wolf"}));
    }
    game.call(json!({"call": "decide_all"}));
    game
}

#[track_caller]
fn until<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(started.elapsed() < TIMEOUT, "never: {what}");
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
}

impl Page {
    fn open(folder: &Folder, arguments: &str) -> Page {
        let server = start(folder, &format!("inspect --no-open {arguments}"));
        let address = server.out.recv_timeout(TIMEOUT).unwrap();
        let parts: Vec<_> = address.split('/').collect();
        assert!(parts[2].starts_with("127.0.0.1:") && parts[3].len() == 32, "{address}");
        Page { host: parts[2].into(), token: parts[3].into(), _server: server }
    }

    fn request(&self, head: &str, body: &str) -> String {
        let (mut stream, mut answer) = (TcpStream::connect(&self.host).unwrap(), String::new());
        write!(stream, "{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
        stream.read_to_string(&mut answer).unwrap();
        answer
    }

    fn try_ask(&self, what: &str, mut fields: Json) -> Json {
        fields["ask"] = what.into();
        fields["page"] = "one".into();
        let answer = self.request(
            &format!("POST /{}/ask HTTP/1.1\r\nHost: {}", self.token, self.host),
            &fields.to_string(),
        );
        serde_json::from_str(answer.split_once("\r\n\r\n").unwrap().1).unwrap()
    }

    #[track_caller]
    fn ask(&self, what: &str, fields: Json) -> Json {
        let answer = self.try_ask(what, fields);
        answer.get("result").unwrap_or_else(|| panic!("{answer}")).clone()
    }

    #[track_caller]
    fn crowd(&self, holds: impl Fn(&Json) -> bool) -> Json {
        let query = json!({"search": "", "sort": "key", "descending": false});
        until("the crowd", || Some(self.ask("crowd", query.clone())).filter(&holds))
    }

    #[track_caller]
    fn agent(&self, key: u64, holds: impl Fn(&Json) -> bool) -> Json {
        let ask = || self.ask("agent", json!({"key": key, "drawn": 0}));
        until("the agent", || Some(ask()).filter(|it| !it.is_null() && holds(it)))
    }

    fn follow(&self, key: u64, pauses_at: &[&str]) {
        self.ask("follow", json!({"key": key, "pausesAt": pauses_at}));
        self.agent(key, |_| true);
    }
}

fn decisions(followed: &Json) -> u64 {
    followed["data"]["agents"][0]["entries"][0]["decisions"].as_u64().unwrap_or(0)
}

#[test]
fn only_its_own_page_is_served() {
    let page = Page::open(&Folder::with(&[]), "");
    let Page { host, token, .. } = &page;
    let port = host.split_once(':').unwrap().1;
    let wrong = "0".repeat(32);
    for (head, status) in [
        (format!("GET /{token}/ HTTP/1.1\r\nHost: {host}"), "200"),
        (
            format!(
                "GET /{token}/ HTTP/1.1\r\nHost: localhost:{port}\r\nOrigin: http://localhost:{port}"
            ),
            "200",
        ),
        (format!("GET / HTTP/1.1\r\nHost: {host}"), "403"),
        (format!("GET // HTTP/1.1\r\nHost: {host}"), "403"),
        (format!("POST /{wrong}/ask HTTP/1.1\r\nHost: {host}"), "403"),
        (format!("GET /{token}/ HTTP/1.1"), "403"),
        (format!("GET /{token}/ HTTP/1.1\r\nHost: game.example:{port}"), "403"),
        (
            format!("POST /{token}/ask HTTP/1.1\r\nHost: {host}\r\nOrigin: http://game.example"),
            "403",
        ),
        (
            format!("POST /{token}/ask HTTP/1.1\r\nHost: {host}\r\nOrigin: http://127.0.0.1:1"),
            "403",
        ),
        (format!("POST /{token}/ask HTTP/1.1\r\nHost: {host}\r\nOrigin: null"), "403"),
        (format!("GET /{token}/../wolf.npc HTTP/1.1\r\nHost: {host}"), "404"),
        ("hello".into(), "400"),
    ] {
        assert_eq!(&page.request(&head, "")[9..12], status, "{head}");
    }
    let large =
        page.request(&format!("POST /{token}/ask HTTP/1.1\r\nHost: {host}"), &" ".repeat(40_000));
    assert_eq!(&large[9..12], "413");
}

#[test]
fn the_game_talks_only_to_who_has_its_token() {
    let folder = Folder::with(&[("wolf.npc", WOLF)]);
    let mut game = wolves(&folder, "");
    let card = std::fs::read_dir(folder.path("games")).unwrap().next().unwrap().unwrap().path();
    let port =
        serde_json::from_slice::<Json>(&std::fs::read(&card).unwrap()).unwrap()["port"].clone();
    let (mut stream, mut heard) =
        (TcpStream::connect(format!("127.0.0.1:{port}")).unwrap(), String::new());
    writeln!(stream, "{}", json!({"token": "guess"})).unwrap();
    stream.read_to_string(&mut heard).unwrap();
    assert_eq!(heard, "");
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&card.metadata().unwrap()) & 0o077, 0);
    assert_eq!(game.end(), 0);
    assert!(!card.exists());
}

#[test]
fn it_pauses_sets_and_emits_and_that_is_recorded() {
    let folder = Folder::with(&[("wolf.npc", WOLF)]);
    let (mut game, page) =
        (wolves(&folder, "--record game.jsonl"), Page::open(&folder, "wolf.npc"));
    game.call(json!({"call": "inspector", "agent": 2, "name": "<b>Grey</b>", "select": true}));
    let crowd = page.crowd(|it| it["rows"][1]["name"] == "<b>Grey</b>");
    assert_eq!(
        (&crowd["shares"], &crowd["status"]["selected"][0]),
        (&json!([["wander", 2]]), &json!("2"))
    );
    let found =
        page.ask("crowd", json!({"search": "grey WANDER", "sort": "name", "descending": true}));
    assert_eq!((&found["matching"], &found["rows"][0]["key"]), (&json!(1), &json!("2")));

    page.follow(1, &["flee"]);
    let fear = json!({"call": "get", "agent": 1, "name": "fear"});
    page.ask("set", json!({"key": 1, "name": "fear", "value": "10"}));
    page.ask("emit", json!({"key": 1, "event": "bitten", "amount": "60"}));
    until("the bite", || (game.call(fear.clone())["value"] == 10.0 + 42.0).then_some(()));
    let is_paused = json!({"call": "inspector"});
    assert_eq!(game.call(is_paused.clone())["paused"], false);
    game.call(json!({"call": "decide_all"}));
    assert_eq!(game.call(is_paused.clone())["paused"], true);
    page.crowd(|it| it["status"]["paused"] == "Paused: agent 1 took `flee`");
    page.ask("set", json!({"key": 1, "name": "fear", "value": "lots"}));
    page.crowd(|it| {
        it["notice"]["text"].as_str().is_some_and(|it| it.contains("The game refused"))
    });

    // No page asks any more.
    until("the release", || (game.call(is_paused.clone())["paused"] == false).then_some(()));
    assert_eq!(game.end(), 0);
    folder.run("replay wolf.npc game.jsonl --agent 1").exits(0).says(&[
        "All 4 decisions match",
        "bitten 60",
        "flee",
    ]);
}

#[test]
fn a_number_is_changed_and_undone_but_never_over_a_newer_save() {
    let original = WOLF.replace('\n', "\r\n");
    let folder = Folder::with(&[("wolf.npc", &original), ("other.npc", "const a = 1")]);
    let (_game, page) = (wolves(&folder, ""), Page::open(&folder, ""));
    page.crowd(|it| it["total"] == 2);
    let listing = page.ask("listings", json!({}))[0].clone();
    let number = &listing["lines"][9][1];
    assert_eq!((&listing["file"], &number["text"]), (&json!("wolf.npc"), &json!("50")));
    let edit = |file: &str, text: &str| {
        let edit = json!({"file": file, "version": listing["version"], "offset": number["offset"], "text": text});
        page.try_ask("edit", edit)["error"].as_str().unwrap_or_default().to_owned()
    };
    assert!(edit("other.npc", "5").contains("none of the program's files"));
    assert!(edit("wolf.npc", "5 }\naction x").contains("is not a number"));
    assert!(edit("wolf.npc", "5 kg").contains("is not a number"));
    assert!(edit("wolf.npc", "5kg").contains("wolf.npc:10:"));
    assert_eq!(folder.read("wolf.npc"), original);

    assert_eq!(edit("wolf.npc", "12.5"), "");
    assert_eq!(folder.read("wolf.npc"), original.replace("> 50", "> 12.5"));
    page.crowd(|it| it["notice"]["isGood"] == true && it["canUndo"] == true);
    assert!(edit("wolf.npc", "20").contains("saved again meanwhile"));
    page.ask("undo", json!({}));
    assert_eq!(folder.read("wolf.npc"), original);

    assert_eq!(edit("wolf.npc", "20"), "");
    let newer = original.replace("when fear", "when feer");
    folder.write("wolf.npc", &newer);
    assert!(
        page.try_ask("undo", json!({}))["error"]
            .as_str()
            .unwrap()
            .contains("saved again meanwhile")
    );
    assert_eq!(folder.read("wolf.npc"), newer);
    page.crowd(|it| {
        it["notice"]["text"].as_str().is_some_and(|it| it.contains("error[unknown-name]"))
    });
}

#[test]
fn a_wish_about_a_recording_becomes_a_passing_test_unless_it_is_read_only() {
    let folder = Folder::with(&[("wolf.npc", WOLF)]);
    let mut game = wolves(&folder, "--record game.jsonl");
    game.call(json!({"call": "emit", "agent": 2, "event": "bitten", "amount": 60}));
    game.call(json!({"call": "decide_all"}));
    assert_eq!(game.end(), 0);
    let wish =
        json!({"drawn": 0, "wish": {"key": "2", "entry": "main", "decision": 2, "label": "flee"}});

    let looker = Page::open(&folder, "wolf.npc game.jsonl --read-only");
    assert_eq!(decisions(&looker.agent(2, |_| true)), 2);
    for (what, fields) in
        [("propose", wish.clone()), ("undo", json!({})), ("pause", json!({"on": true}))]
    {
        assert_eq!(looker.try_ask(what, fields)["error"], "the inspector is read-only");
    }

    let page = Page::open(&folder, "wolf.npc game.jsonl");
    page.agent(2, |_| true);
    let proposal = page.ask("propose", wish);
    assert!(proposal["test"].as_str().unwrap().contains("set fear = 42\n"), "{proposal}");
    // The guard must fall below those 42, and by no more than a fifth.
    let guard: f64 = proposal["tuning"]["changes"][0]["becomes"].as_str().unwrap().parse().unwrap();
    assert!((0.8 * 42.0..42.0).contains(&guard), "{guard}");
    assert_eq!(folder.read("wolf.npc"), WOLF);
    page.ask("accept", json!({}));
    folder.run("test").exits(0).says(&["Wolf 2 at 0s should flee", "2 passed"]);
    folder.run("fmt --check").exits(0);
    page.ask("undo", json!({}));
    assert_eq!(folder.read("wolf.npc"), WOLF);
}

/// Claims, messages, jobs and crowd calls, with three of forty agents followed.
#[test]
fn watching_changes_no_decision_and_each_followed_agent_replays_alone() {
    let text = include_str!("../../../../tests/portable/fixtures/together.npc");
    let folder = Folder::with(&[("street.npc", text)]);
    let mut games =
        ["--inspect", ""].map(|flag| start(&folder, &format!("drive street.npc {flag}")));
    let mut both = |call: Json| {
        let [watched, alone] = games.each_mut().map(|game| game.call(call.clone()));
        assert_eq!(watched, alone);
    };
    for agent in 0..40 {
        both(json!({"call": "spawn", "agent": agent, "archetype": "Neighbour"}));
        let people = [1, 2, 5].map(|step| json!({"id": (agent + step) % 40, "distance": step * 9}));
        both(json!({"call": "see", "agent": agent, "sense": "people", "items": people}));
        let beds = [0, 1].map(|step| json!({"id": agent / 8 + step, "comfort": 1}));
        both(json!({"call": "see", "agent": agent, "sense": "beds", "items": beds}));
    }
    let page = Page::open(&folder, "");
    for frame in 0..70 {
        if frame == 10 {
            page.crowd(|it| it["total"] == 40);
            [3, 20, 21].into_iter().for_each(|key| page.follow(key, &[]));
        }
        if frame == 40 {
            both(json!({"call": "save", "path": "save.ron"}));
            both(json!({"call": "load", "path": "save.ron"}));
        }
        both(
            json!({"call": "emit", "agent": frame * 7 % 40, "event": "insulted", "by": (frame * 7 + 1) % 40}),
        );
        both(json!({"call": "decide_all"}));
        for agent in (frame % 3..40).step_by(3) {
            both(json!({"call": "finish", "agent": agent}));
        }
        both(json!({"call": "advance", "seconds": 0.5}));
    }
    let followed = [3, 20, 21].map(|key| page.agent(key, |it| decisions(it) == 60));
    assert!(followed.iter().all(|it| it["differs"] == false));
    let all = Json::from(followed.to_vec()).to_string();
    assert!(all.contains("receive insulted 60 from") && all.contains("claim"), "{all}");
}

#[test]
fn it_follows_the_game_through_a_restart_and_a_second_inspector_waits() {
    let folder = Folder::with(&[("wolf.npc", WOLF)]);
    let (game, page) = (wolves(&folder, ""), Page::open(&folder, ""));
    page.crowd(|it| it["total"] == 2);
    page.follow(1, &[]);
    crate::folder::await_line(
        &Page::open(&folder, "")._server.err,
        "another inspector is attached",
    );
    drop(game);
    page.crowd(|it| it["link"] == "waiting");
    let mut game = wolves(&folder, "");
    page.crowd(|it| it["games"] == 2 && it["total"] == 2);
    page.agent(1, |_| true);
    game.call(json!({"call": "decide", "agent": 1}));
    page.agent(1, |it| decisions(it) >= 1);
}
