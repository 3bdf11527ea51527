//! The inspector's side is played here by hand.

use std::io::BufReader;
use std::net::{Ipv4Addr, TcpStream};
use std::sync::mpsc::channel;

use bevy_temperament::prelude::*;
use bevy_temperament::temperament::Access;
use bevy_temperament::temperament::inspector::wire::{self, Card, News, Request};

use crate::game::{Game, Turn, WOLF};

#[test]
fn an_inspector_finds_the_game_hears_of_names_and_edits_and_pauses_it() {
    let mut game = Game::with(
        TemperamentPlugin::new(Turn).with_inspector(Access::Full),
        &[("seen.npc", WOLF)],
    );
    let wolf = game.wolf("seen.npc");
    game.app.update();
    game.app.world_mut().resource_mut::<Worlds>().name(wolf, "Grey");
    let read = |entry: std::fs::DirEntry| {
        wire::receive::<Card>(&mut &std::fs::read(entry.path()).ok()?[..], 1 << 16).ok()
    };
    let mut cards = std::fs::read_dir(wire::folder().unwrap()).unwrap().flatten().filter_map(read);
    let card = cards.find(|card| card.file == game.path("seen.npc")).unwrap();

    let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, card.port)).unwrap();
    wire::send(&stream, &Request::Token(card.token)).unwrap();
    wire::send(&stream, &Request::Pause(true)).unwrap();
    let (sender, heard) = channel();
    std::thread::spawn(move || {
        let mut reader = BufReader::new(stream);
        while wire::receive::<News>(&mut reader, 1 << 20)
            .is_ok_and(|news| sender.send(news).is_ok())
        {}
    });
    game.until("pause", |game| game.worlds().is_paused());
    let is_named =
        |news| matches!(news, News::Crowd { rows, .. } if rows[0].name.as_deref() == Some("Grey"));
    game.until("name", |_| heard.try_iter().any(is_named));
    game.write("seen.npc", &WOLF.replace("when fear", "when feer"));
    game.until("errors", |_| {
        heard.try_iter().any(|news| matches!(news, News::Report { is_loaded: false, .. }))
    });
}
