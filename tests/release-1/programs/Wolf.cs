// A C# game written against release 1. It runs in a folder with wolf.npc, and prints data only.

using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using Temperament;

static class Wolf
{
    static World world;
    static Agent wolf, cub;

    static void Main()
    {
        CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
        using (var source = Source.Watch("wolf.npc"))
        using (var first = new World(source, seed: 7))
        using (world = first.Clone())
        {
            world.SetWorkLimit(100000);
            wolf = world.Spawn("Wolf", key: 1);
            cub = world.Spawn("Wolf", 2);
            Values();
            Choices();
            Saves();
            Edits(source);
        }
        Say("circles", new Point(1, 1).PackCircles(2, 0.5, new Point[32]));
    }

    static void Say(string label, params object[] values) => Console.WriteLine(label + ": " + string.Join(", ", values));

    static string Text(Value value)
    {
        switch (value.Kind)
        {
            case ValueKind.Number: return value.Number.ToString("R");
            case ValueKind.Bool: return value.Bool.ToString();
            case ValueKind.Point: return value.Point.ToString();
            case ValueKind.Variant: return world.Name(value.Variant);
            default: return "#" + value.Item;
        }
    }

    static void Show(string label, Decision made)
    {
        var steps = made.Steps.Select(step => world.Name(step.Action) + " " + string.Join(" ", step.Args.Select(Text)));
        Say(label, made.Agent.Key, made.Agent.Index, string.Join(" then ", steps), made.Score, made.Changed,
            made.Ticket, string.Join(" ", made.Ended), made.Error == null);
    }

    static Status? Refusal(Action call)
    {
        try { call(); }
        catch (TemperamentException refused) { return refused.Status; }
        return null;
    }

    static void Values()
    {
        world.SetColumn(world.Var("health"), new[] { 250.0, 25.0 });
        world.SetColumn(world.Var("is_wet"), new[] { true, false });
        world.Set(wolf, world.Var("home"), new Point(1, 2, 3));
        world.Set(wolf, world.Var("place"), world.Variant("river"));
        world.Set(world.Var("alarm"), false);
        world.Time = 23.5 * 3600;
        world.Day = 3;
        world.Advance(3600);
        Say("world", world.Time, world.Day, Text(world.Get(world.Var("alarm"))));
        foreach (string name in new[] { "health", "nerve", "is_wet", "home", "place", "hurt" })
            Say(name, Text(world.Get(wolf, world.Var(name))), Text(world.Get(cub, world.Var(name))));
    }

    static void Choices()
    {
        SenseId prey = world.Sense("prey");
        FieldId[] fields = { world.Field(prey, "distance"), world.Field(prey, "is_hurt") };
        Column[] columns = { new[] { 4.0, 2.0, 0.0 }, new[] { true, false, false } };
        world.See(wolf, prey, new ulong[] { 9, 5, 6 }, 3, fields, columns);
        Decision made = world.Decide(wolf);
        Show("sees", made);
        Say("chases", made.Action == world.Action("chase"));
        Say("faults", world.TakeFaults().Single().Count);
        Say("fails, then finishes", world.Fail(wolf, made.Ticket), world.Finish(wolf, made.Ticket));
        using (Proposal proposal = world.Evaluate(wolf))
        {
            Say("proposal", proposal.Steps.Count, proposal.Score);
            Show("committed", world.Commit(proposal));
        }
        world.FailIn(wolf);
        world.Advance(wolf, 1);
        using (Search search = world.Search(wolf))
        {
            while (!search.Run(1)) { }
            Say("search", search.Progress, search.Explain().Contains("chase"));
            using (Proposal best = search.Best()) Show("searched", world.Commit(best, new DecisionBuffer()));
        }

        world.KeepEvents(4);
        world.Emit(wolf, world.Event("bitten"));
        world.Emit(cub, world.Event("bitten"), amount: 10);
        Say("explains", world.Explain(wolf, format: Format.Json).Contains("\"event\":\"bitten\""));
        foreach (Decision each in world.DecideAll(new DecisionBuffer()).OrderBy(it => it.Agent.Key)) Show("crowd", each);
        EntryId voice = world.Entry("voice");
        Show("howls", world.Decide(cub, entry: voice));
        world.FinishIn(cub, voice);
        Show("howls again", world.Decide(cub, null, voice));
    }

    static void Saves()
    {
        world.SaveTo("game.ron");
        Say("the file is the save", File.ReadAllText("game.ron") == world.Save());
        world.Advance(60);
        Action<string> load = world.Load;
        load(File.ReadAllText("game.ron"));
        Say("fear", Text(world.Get(wolf, world.Var("fear"))));
        string alone = world.SaveAgent(cub);
        world.Despawn(cub);
        Say("refusals",
            Refusal(() => world.Set(cub, world.Var("health"), 1)),
            Refusal(() => world.Set(wolf, world.Var("health"), true)),
            Refusal(() => world.Spawn("Wolf", 1)),
            Refusal(() => world.Var("helth")),
            Refusal(() => world.Advance(-1)),
            Refusal(() => world.Load("(version:1,")),
            Refusal(() => NpcProgram.FromRon("()")));
        cub = world.LoadAgent(alone);
        Agent found;
        Say("agents", world.TryGetAgent(2, out found) && found == cub, world.GetAgents().Length, world.Archetype(cub));
    }

    static void Edits(Source source)
    {
        Say("no edit", source.Apply(world) == null, source.Reload(world, Format.Json).Loaded);
        var files = new Dictionary<string, string> { { "wolf.npc", "action nap\narchetype Wolf { decide first { nap } }\n" } };
        using (var edited = NpcProgram.Compile("wolf.npc", files)) Say("new", world.Reload(edited).Text.Contains("nap"));
        Show("edited", world.Decide(wolf));
        using (var loaded = Source.Load("wolf.npc"))
        using (var polled = Source.Poll("wolf.npc", TimeSpan.FromSeconds(1)))
        using (var program = loaded.GetProgram())
        using (var other = new World(program, 1))
            Say("another world", other.GetAgents().Length, polled.Apply(other) == null);
    }
}
