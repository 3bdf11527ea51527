// The wrapper's tests. They write files in the current folder, where they also expect `built.ron`,
// the IR of examples/den.npc.

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;
using Temperament;

sealed class Api
{
    const string Text = @"enum Place { den, rivière }
input health: 0..100 = 100
input place: Place
input home: point
world alarm: bool
sense prey { distance: 0.., is_hurt: bool }
event bitten
action flee(point, Place), wander, chase(prey)
archetype Wolf {
  tank fear { leak 2 per s }
  rain from ""rain.csv""
  motive flee { when fear > 50 or alarm, do flee(home, place) }
  motive chase for p in prey { term 1 / p.distance, factor if p.is_hurt then 3 else 1 }
  decide first { flee, chase, fallback wander }
}
";
    const string Rain = "event,fear\nbitten,70%\n";

    readonly World world;
    readonly Agent wolf, cub;
    readonly VarId health, fear;
    readonly SenseId prey;
    readonly FieldId distance;
    readonly EventId bitten;
    readonly ActionId chase;

    Api()
    {
        var files = new Dictionary<string, string> { { "wolf.npc", Text }, { "rain.csv", Rain } };
        using (var program = NpcProgram.Compile("wolf.npc", files)) world = new World(program, 7);
        wolf = world.Spawn("Wolf", 10);
        cub = world.Spawn("Wolf", ulong.MaxValue);
        health = world.Var("health");
        fear = world.Var("fear");
        prey = world.Sense("prey");
        distance = world.Field(prey, "distance");
        bitten = world.Event("bitten");
        chase = world.Action("chase");
    }

    static void Main()
    {
        var tests = new Action<Api>[]
        {
            t => t.ValuesAndClocks(), t => t.DecisionsAndTickets(), t => t.FaultsAndLimits(),
            t => t.SlicesAndPacking(), t => t.SavesAndClones(), t => t.Edits(), t => t.Mistakes(),
            t => t.Crowds(), t => t.Parts(), t => t.ASteadyTickAllocatesNothing(), t => ItemsClaimsAndJobs(),
            t => t.ContractsTheInspectorAndRecordings(),
        };
        foreach (var test in tests) test(new Api());
        // The worlds were not disposed, so this runs their finalizers.
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Console.WriteLine($"{tests.Length} passed");
    }

    static void Expect(bool holds, [CallerLineNumber] int line = 0)
    {
        if (!holds) throw new Exception($"the expectation at line {line} failed");
    }

    static T Throws<T>(Action call, [CallerLineNumber] int line = 0) where T : Exception
    {
        try { call(); }
        catch (T error) { return error; }
        throw new Exception($"nothing was thrown at line {line}");
    }

    static void Refused(Action call, Status status, string words, [CallerLineNumber] int line = 0)
    {
        var error = Throws<TemperamentException>(call, line);
        Expect(error.Status == status && error.Message.Contains(words), line);
    }

    static bool Near(Value value, double expected) => Math.Abs(value.Number - expected) < 1e-9;

    // The scripted colony has the rest: these are the parts, the faults and the mistakes.
    static void ItemsClaimsAndJobs()
    {
        const string text = @"sense foes { distance: 0.. }
event hit(foes)
action avenge(foes)
archetype Guard {
  memory rival: foes
  tank threat for f in foes { range 0..100 }
  rain {
    | event | threat |
    | hit   |    50% |
  }
  motive avenge { do avenge(rival) }
  decide first { avenge }
}
";
        var world = new World(NpcProgram.Compile("a.npc", new Dictionary<string, string> { { "a.npc", text } }), 7);
        Agent guard = world.Spawn("Guard", 1);
        VarId threat = world.Var("threat"), rival = world.Var("rival");
        EventId hit = world.Event("hit");
        WorldPart part = world.Split(1, 0)[0];
        part.SetLevel(guard, threat, ulong.MaxValue, 10);
        part.EmitBy(guard, hit, ulong.MaxValue, 40);
        Expect(part.GetLevel(guard, threat, ulong.MaxValue) == 10 + 0.5 * 40);
        world.Join();

        Stage stage;
        Expect(world.Get(guard, rival).Kind == ValueKind.Nothing && world.Decide(guard).Ticket == 0);
        Expect(world.TakeFaults().Single().Cause == FaultCause.Nothing && !world.TryGetStage(guard, out stage));
        world.Set(guard, rival, Value.OfItem(ulong.MaxValue));
        Expect(world.Decide(guard).Steps[0].Args[0].Item == ulong.MaxValue);
        Refused(() => world.Set(guard, rival, 7), Status.WrongType, "rival");
        Refused(() => world.GetLevel(guard, rival, 7), Status.WrongType, "rival");
    }

    // Items 1 to `count`, of which the last is the nearest, at a distance of 2.
    void See(int count)
    {
        ulong[] ids = Enumerable.Range(1, count).Select(id => (ulong)id).ToArray();
        world.See(wolf, prey, ids, count, new[] { distance }, new Column[] { ids.Select(id => count + 2.0 - id).ToArray() });
    }

    void ValuesAndClocks()
    {
        Expect(world.GetAgents().SequenceEqual(new[] { wolf, cub }) && cub.Key == ulong.MaxValue && cub.Index == 1);
        Expect(world.Archetype(cub) == "Wolf");
        world.Set(wolf, health, 250);
        world.Set(world.Var("alarm"), true);
        Expect(Near(world.Get(wolf, health), 100) && world.Get(world.Var("alarm")).Bool);
        world.SetColumn(health, new double[] { 30, 40 });
        world.SetColumn(world.Var("home"), new[] { new Point(1, 2), new Point(3, 4, 5) });
        world.SetColumn(world.Var("place"), new[] { world.Variant("den"), world.Variant("rivière") });
        Slice<Value> args = world.Decide(cub).Steps[0].Args;
        Expect(Near(world.Get(cub, health), 40) && args[0].ToString() == "(3, 4, 5)" && world.Name(args[1].Variant) == "rivière");

        world.Emit(wolf, bitten);
        world.Emit(cub, bitten, 50);
        world.Time = 86399;
        world.Day = 4;
        world.Advance(3);
        world.Advance(cub, 2);
        Expect(Near(world.Get(wolf, fear), 70 - 2 * 3) && Near(world.Get(cub, fear), 35 - 2 * 5));
        Expect(world.Time == 2 && world.Day == 5);
    }

    void DecisionsAndTickets()
    {
        See(3);
        Decision first = world.Decide(wolf);
        world.KeepEvents(4);
        world.Emit(wolf, bitten);
        Decision second = world.Decide(wolf, entry: world.Entry("main"));
        Expect(first.Action == chase && first.Score == 0.5 && first.Steps[0].Args[0].Item == 3 && first.Agent == wolf);
        Expect(second.Changed && second.Ticket == 2 && second.Ended.SequenceEqual(new[] { first.Ticket }));
        Expect(world.Explain(wolf).Contains("bitten") && world.Explain(wolf, format: Format.Json).StartsWith("{"));
        Expect(!world.Finish(wolf, first.Ticket) && world.Fail(wolf, second.Ticket));
        Expect(world.Decide(wolf).Ticket == 3);
        world.FinishIn(wolf);
        Expect(world.Decide(wolf).Ticket == 4);
        world.FailIn(wolf);
        Expect(world.Decide(wolf).Steps[0].Args[0].Item == 2);
    }

    struct Vector3 { public float X, Y, Z; }

    void Crowds()
    {
        var skipped = new List<SkippedAgent>();
        VarId[] names = { health, world.Var("home") };
        var homes = new[] { new Vector3 { X = 1, Y = 2, Z = 3 }, new Vector3() };
        Column[] columns = { new[] { 30.5f, float.NaN }, Column.OfVectors(homes) };
        Refused(() => world.SetColumns(names, columns), Status.BadValue, "health");
        world.SetColumns(names, columns, skipped);
        Expect(skipped.Single().Agent == cub && skipped[0].Status == Status.BadValue && skipped[0].Error.Contains("health"));
        Expect(Near(world.Get(wolf, health), 30.5) && Near(world.Get(cub, health), 100));
        Expect(world.Get(wolf, names[1]).ToString() == "(1, 2, 3)");
        Throws<ArgumentException>(() => Column.OfVectors(new Point[1]));

        ItemSpan[] spans = { new ItemSpan(-1, 2), new ItemSpan(1, 2) };
        world.SeeAll(prey, spans, new ulong[] { 7, 8, 9 }, 3, new[] { distance }, new Column[] { new[] { 4f, 8f, 2f } }, skipped);
        Expect(skipped.Single().Agent == wolf);
        Expect(world.DecideSome(new[] { cub, wolf }, 1).Single().Steps[0].Args[0].Item == 9);
        Expect(Near(world.Get(world.Spawn("Wolf", 3, new[] { health }, new Value[] { 12 }), health), 12));
        Throws<ArgumentException>(() => world.Spawn("Wolf", 4, names, new Value[] { 12 }));
    }

    void Parts()
    {
        for (ulong key = 100; key < 398; key++) world.Spawn("Wolf", key);
        double[] fears = Enumerable.Range(0, 300).Select(i => i % 100 + 0.5).ToArray();
        ItemSpan[] spans = Enumerable.Range(0, 300).Select(i => new ItemSpan(0, i % 2)).ToArray();
        var actions = new ActionId[300];
        Slice<WorldPart> parts = world.Split(2, 1);
        Refused(() => world.Advance(1), Status.Split, "joined");
        Parallel.ForEach(parts, part =>
        {
            part.SetColumns(new[] { fear }, new Column[] { fears });
            part.SeeAll(prey, spans, new ulong[] { 7 }, 1, new[] { distance }, new Column[] { new[] { 2.0 } });
            foreach (Decision made in part.DecideAll()) actions[made.Agent.Index] = made.Action;
        });
        WorldPart first = parts[0];
        var own = new Agent[300];
        Expect(parts.Count == 2 && parts[1].GetAgents(own) + first.GetAgents(own) == 300 && own[0] == wolf);
        first.Set(wolf, health, 5);
        first.Emit(wolf, bitten, 10);
        first.See(cub, prey, new ulong[0], 0, new FieldId[0], new Column[0]);
        Expect(first.Finish(wolf, 1) && !first.Fail(wolf, 1) && first.DecideSome(new[] { cub }, 1).Single().Action != chase);
        world.Join();
        Throws<ObjectDisposedException>(() => first.DecideAll());
        Expect(Near(world.Get(wolf, health), 5) && Near(world.Get(wolf, fear), 7));
        // The step leaks 2 of fear before the decision.
        for (int i = 0; i < 300; i++) Expect(world.Name(actions[i]) == (fears[i] - 2 > 50 ? "flee" : i % 2 == 1 ? "chase" : "wander"));
    }

    void FaultsAndLimits()
    {
        world.See(wolf, prey, new ulong[] { 1 }, 1, new FieldId[0], new Column[0]);
        world.Decide(wolf);
        Fault fault = world.TakeFaults().Single();
        Expect(fault.File == "wolf.npc" && fault.Line == 13 && fault.Count == 1 && world.TakeFaults().Length == 0);
        See(3000);
        world.SetWorkLimit(1000);
        Slice<Decision> crowd = world.DecideAll();
        Expect(crowd.Count == 2 && crowd.Single(made => made.Error != null).Agent == wolf);
    }

    void SlicesAndPacking()
    {
        See(3000);
        using (Proposal late = world.Evaluate(wolf))
        using (Search search = world.Search(wolf))
        {
            Expect(!search.Run(500) && search.Progress > 0 && search.Progress < 1);
            while (!search.Run(500)) { }
            Expect(search.Explain().Contains("chase(3000)") && late.Score == 0.5 && late.Steps[0].Action == chase);
            using (Proposal best = search.Best()) Expect(world.Commit(best).Steps[0].Args[0].Item == 3000);
            Refused(() => world.Commit(late), Status.StaleProposal, "choice changed");
        }
        // Six circles ring a seventh in a circle of three times their radius.
        var spots = new Point[4];
        Expect(new Point(10, 20).PackCircles(3, 1, spots) == 7 && spots[3].X == 10 && spots[3].Y == 20);
    }

    void SavesAndClones()
    {
        Agent found;
        world.Set(wolf, health, 12);
        See(3);
        world.Decide(wolf);
        world.Advance(2.5);
        world.SaveTo("saved é.ron");
        string alone = world.SaveAgent(wolf);
        using (World copy = world.Clone())
        {
            world.Despawn(wolf);
            Expect(!world.TryGetAgent(10, out found) && Near(copy.Get(wolf, health), 12));
        }
        Expect(Near(world.Get(world.LoadAgent(alone), health), 12));
        world.Despawn(cub);
        Refused(() => world.Load("Save("), Status.BadData, "save");
        world.Load(File.ReadAllText("saved é.ron"));
        Expect(world.TryGetAgent(ulong.MaxValue, out found) && found == cub);
        Expect(world.LoadReport() == null);
        using (var cats = NpcProgram.Compile("cat.npc", new Dictionary<string, string> { { "cat.npc", "archetype Cat {}" } }))
        using (var other = new World(cats, 7))
        {
            other.Load(world.Save());
            Expect(other.LoadReport().Contains("no archetype `Wolf`, which leaves 2 agents frozen"));
        }
        double age;
        Decision current = world.Current(wolf, out age);
        Expect(current.Action == chase && current.Steps[0].Args[0].Item == 3 && current.Ticket == 1 && age == 2.5);
        Expect(world.Current(cub, out age).Ticket == 0);
    }

    Report Await(Source source)
    {
        for (int tries = 0; tries < 3000; tries++, Thread.Sleep(20))
        {
            Report report = source.Apply(world);
            if (report != null) return report;
        }
        throw new TimeoutException();
    }

    void Edits()
    {
        File.WriteAllText("wolf.npc", Text);
        File.WriteAllText("rain.csv", Rain);
        using (var source = Source.Poll("wolf.npc", TimeSpan.FromMilliseconds(20)))
        {
            Expect(source.Apply(world) == null);
            world.Emit(wolf, bitten, 10);
            File.WriteAllText("rain.csv", Rain.Replace("fear", "feer"));
            Report broken = Await(source);
            Expect(!broken.Loaded && broken.Text.Contains("rain.csv:1:7"));
            File.WriteAllText("rain.csv", Rain.Replace("70", "20"));
            Expect(Await(source).Loaded);
            world.Emit(wolf, bitten, 10);
            Expect(source.Reload(world, Format.Json).Text.Contains("\"loaded\":true"));
        }
        using (var built = NpcProgram.FromRon(File.ReadAllText("built.ron"))) Expect(world.Reload(built).Text.Contains("hunger"));
        Expect(Near(world.Get(wolf, fear), 7 + 2));
    }

    void ContractsTheInspectorAndRecordings()
    {
        File.WriteAllText("wolf.npc", Text);
        File.WriteAllText("rain.csv", Rain);
        using (var source = Source.Load("wolf.npc"))
        {
            Refused(() => source.SetContract("{\"version\": 1}"), Status.BadFile, "broken-contract");
            source.SetContract("{\"version\": 1, \"allows_other_actions\": true, \"inputs\": {\"health\": \"number\"}}");
            File.WriteAllText("wolf.npc", Text.Replace("health", "life"));
            Expect(source.Reload(world).Text.Contains("error[broken-contract]: the game uses the input `health`"));
            source.Inspect();
            source.Name(wolf.Key, "Grey");
            source.Select(wolf.Key);
            Expect(source.Apply(world) == null && !source.IsPaused);
            Expect(Directory.GetFiles(Environment.GetEnvironmentVariable("TEMPERAMENT_GAMES")).Length == 1);
        }
        using (NpcRecorder whole = NpcRecorder.ToFile(world, "whole.jsonl"), last = NpcRecorder.Buffered(world, 1 << 20))
        {
            world.Emit(wolf, bitten);
            world.Decide(wolf);
            whole.Record(world);
            last.Save(world, "last.jsonl");
        }
    }

    void Mistakes()
    {
        var fields = new[] { distance };
        Refused(() => Source.Load("absent.npc"), Status.BadFile, "absent.npc");
        Refused(() => world.Var("santé"), Status.UnknownName, "santé");
        Refused(() => world.Spawn("Wolf", 10), Status.Duplicate, "10");
        Refused(() => world.Set(wolf, health, true), Status.WrongType, "health");
        Refused(() => world.Set(wolf, health, double.NaN), Status.BadValue, "health");
        Refused(() => world.SetColumn(health, new double[1]), Status.BadValue, "too few");
        Refused(() => world.Decide(default(Agent)), Status.StaleAgent, "stale");
        Throws<ArgumentNullException>(() => world.Var(null));
        Throws<ArgumentException>(() => world.Var("health\0"));
        Throws<ArgumentException>(() => world.Var("\ud800"));
        Throws<ArgumentNullException>(() => world.SetColumn(health, default(Column)));
        Throws<ArgumentException>(() => world.See(wolf, prey, new ulong[2], 2, fields, new Column[] { new double[1] }));
        Throws<ArgumentException>(() => world.See(wolf, prey, new ulong[2], -1, fields, new Column[] { new double[2] }));
        Throws<ArgumentException>(() => world.See(wolf, prey, new ulong[2], 2, fields, new Column[0]));
        Throws<InvalidOperationException>(() => world.Get(wolf, health).Item.ToString());
        Throws<ArgumentOutOfRangeException>(() => world.Decide(wolf).Steps[1].ToString());
        world.Dispose();
        world.Dispose();
        Throws<ObjectDisposedException>(() => world.Advance(1));
    }

    void ASteadyTickAllocatesNothing()
    {
        File.WriteAllText("wolf.npc", Text);
        File.WriteAllText("rain.csv", Rain);
        for (ulong key = 100; key < 198; key++) world.Spawn("Wolf", key);
        Agent[] agents = world.GetAgents();
        double[] healths = new double[agents.Length], distances = { 1, 2, 3 };
        ulong[] ids = { 7, 8, 9 };
        FieldId[] fields = { distance, world.Field(prey, "is_hurt") };
        Column[] columns = { distances, new[] { false, true, false } };
        DecisionBuffer crowd = new DecisionBuffer(), one = new DecisionBuffer();
        VarId home = world.Var("home");
        VarId[] names = { health };
        Column[] inputs = { healths };
        var spans = new ItemSpan[agents.Length];
        var skipped = new List<SkippedAgent>();
        int changes = 0, arguments = 0;

        using (var source = Source.Watch("wolf.npc"))
        {
            Action<int> tick = frame =>
            {
                Expect(source.Apply(world) == null);
                world.SetColumn(health, healths);
                world.SetColumns(names, inputs, skipped);
                world.SeeAll(prey, spans, ids, 3, fields, columns, skipped);
                foreach (Agent agent in agents)
                {
                    world.Set(agent, home, new Point(frame, 0));
                    world.See(agent, prey, ids, (frame + agent.Index) % 4, fields, columns);
                }
                world.Emit(agents[frame % agents.Length], bitten);
                world.Advance(0.25);
                foreach (Decision made in world.DecideAll(crowd))
                {
                    foreach (ulong ticket in made.Ended) changes++;
                    foreach (Step step in made.Steps) arguments += step.Args.Count;
                    if (made.Action == chase && frame % 5 == 0) world.Finish(made.Agent, made.Ticket);
                }
                healths[0] = world.Get(world.Decide(wolf, one).Agent, fear).Number;
                Expect(world.DecideSome(agents, 1, one).Count == 1);
                foreach (WorldPart part in world.Split(2, 0)) part.SetColumns(names, inputs);
                world.Join();
                Expect(world.TakeFaults().Length == 0);
            };
            Expect(BytesAllocatedBy(() => tick(0)) > 0);
            long bytes = BytesAllocatedBy(() => { for (int frame = 1; frame <= 300; frame++) tick(frame); });
            Console.WriteLine($"300 ticks of {agents.Length} agents allocated {bytes} bytes");
            Expect(bytes == 0 && changes > 1000 && arguments > 1000);
        }
        // The measure would have seen even one small object.
        Expect(BytesAllocatedBy(() => ids = new ulong[1]) > 0);
    }

    static long BytesAllocatedBy(Action work)
    {
        long before = GC.GetAllocatedBytesForCurrentThread();
        work();
        return GC.GetAllocatedBytesForCurrentThread() - before;
    }
}
