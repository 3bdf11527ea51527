// Plays a script of tests/engines, from its game's folder, and prints the results.

using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using Temperament;

static class Play
{
    static readonly Dictionary<ulong, ulong> Tickets = new Dictionary<ulong, ulong>();
    static readonly DecisionBuffer Buffer = new DecisionBuffer();
    static World world;
    static Queue<string> words;

    static string Word() => words.Dequeue();
    static double Number() => double.Parse(Word(), CultureInfo.InvariantCulture);
    static ulong Whole() => ulong.Parse(Word());
    static string Bits(double number) => BitConverter.DoubleToInt64Bits(number).ToString("x");

    static void Main()
    {
        using (var source = Source.Load("game.npc")) world = new World(source, 7);
        for (string line; (line = Console.ReadLine()) != null;)
        {
            words = new Queue<string>(line.Split(new[] { ' ' }, StringSplitOptions.RemoveEmptyEntries));
            Call(Word());
        }
    }

    static void Call(string call)
    {
        switch (call)
        {
            case "#": break;
            case "edit": world.Reload(Source.Load("edited.npc").GetProgram()); break;
            case "spawn": Spawn(Whole()); break;
            case "despawn": world.Despawn(Agent()); break;
            case "world": SetWorld(Word(), Typed()); break;
            case "set": world.Set(Agent(), world.Var(Word()), Typed()); break;
            case "see": See(Agent(), (int)Whole()); break;
            case "finish": End(world.Finish, Agent()); break;
            case "fail": End(world.Fail, Agent()); break;
            case "emit": world.Emit(Agent(), world.Event(Word()), Number()); break;
            case "near": Near(Agent(), world.Sense(Word()), (int)Whole()); break;
            case "emit_by": EmitBy(Agent(), world.Event(Word()), Number()); break;
            case "set_level": world.SetLevel(Agent(), world.Var(Word()), Whole(), Number()); break;
            case "forget": world.Forget(world.Sense(Word()), Whole()); break;
            case "level": Console.WriteLine("level " + Bits(world.GetLevel(Agent(), world.Var(Word()), Whole()))); break;
            case "memory": PrintMemory(world.Get(Agent(), world.Var(Word()))); break;
            case "claims": PrintClaims(Word(), Whole(), Word()); break;
            case "stage": PrintStage(Agent()); break;
            case "tick":
                world.Advance(Number());
                Decide("main");
                Decide("speech");
                break;
            default: throw new FormatException(call);
        }
    }

    static void Spawn(ulong key) => world.Spawn(Word(), key);
    static void End(Func<Agent, ulong, bool> end, Agent agent) => end(agent, Tickets.ContainsKey(agent.Key) ? Tickets[agent.Key] : 0);

    static void EmitBy(Agent agent, EventId name, double amount) => world.EmitBy(agent, name, Whole(), amount);

    static void PrintMemory(Value held) => Console.WriteLine("memory " + (held.Kind == ValueKind.Nothing ? "nothing" : held.Item.ToString()));

    static void PrintClaims(string sense, ulong item, string variant)
    {
        Agent[] holders =
            sense == "-" ? world.Claims(world.Variant(variant)) :
            variant == "-" ? world.Claims(world.Sense(sense), item) :
            world.Claims(world.Sense(sense), item, world.Variant(variant));
        Console.WriteLine("claims" + string.Concat(holders.Select(holder => " " + holder.Key)));
    }

    static void PrintStage(Agent agent)
    {
        Stage stage;
        if (!world.TryGetStage(agent, out stage)) Console.WriteLine("stage none");
        else Console.WriteLine($"stage {stage.Index} of {stage.Count} after {stage.After.ToString().ToLowerInvariant()}");
    }

    static void Near(Agent agent, SenseId sense, int count)
    {
        var ids = new ulong[count];
        var distances = new double[count];
        for (int i = 0; i < count; i++)
        {
            ids[i] = Whole();
            distances[i] = Number();
        }
        world.See(agent, sense, ids, count, new[] { world.Field(sense, "distance") }, new Column[] { distances });
    }

    static Agent Agent()
    {
        Agent agent;
        if (!world.TryGetAgent(Whole(), out agent)) throw new KeyNotFoundException();
        return agent;
    }

    static Value Typed()
    {
        switch (Word())
        {
            case "number": return Number();
            case "bool": return Whole() == 1;
            case "point": return new Point(Number(), Number());
            case "item": return Value.OfItem(Whole());
            case "nothing": return Value.Nothing;
            default: return world.Variant(Word());
        }
    }

    static void SetWorld(string name, Value value)
    {
        if (name == "time") world.Time = value.Number;
        else world.Set(world.Var(name), value);
    }

    static void See(Agent agent, int count)
    {
        var ids = new ulong[8];
        var distances = new double[8];
        var positions = new Point[8];
        var areHurt = new bool[8];
        var kinds = new VariantId[8];
        for (int i = 0; i < count; i++)
        {
            ids[i] = Whole();
            distances[i] = Number();
            positions[i] = new Point(Number(), Number());
            areHurt[i] = Whole() == 1;
            kinds[i] = world.Variant(Word());
        }
        SenseId prey = world.Sense("prey");
        FieldId[] fields = new[] { "distance", "position", "is_hurt", "kind" }.Select(name => world.Field(prey, name)).ToArray();
        world.See(agent, prey, ids, count, fields, new Column[] { distances, positions, areHurt, kinds });
    }

    static void Decide(string entry)
    {
        foreach (Decision made in world.DecideAll(Buffer, world.Entry(entry)).OrderBy(each => each.Agent.Key))
        {
            if (entry == "main") Tickets[made.Agent.Key] = made.Ticket;
            Console.Write($"{entry} {made.Agent.Key} ticket={made.Ticket} changed={(made.Changed ? 1 : 0)} score={Bits(made.Score)}");
            foreach (ulong ticket in made.Ended) Console.Write($" ended={ticket}");
            foreach (Step step in made.Steps) Console.Write($" do={world.Name(step.Action)}" + string.Concat(step.Args.Select(Show)));
            Console.WriteLine();
        }
    }

    static string Show(Value arg)
    {
        switch (arg.Kind)
        {
            case ValueKind.Number: return $" number={Bits(arg.Number)}";
            case ValueKind.Bool: return $" bool={(arg.Bool ? 1 : 0)}";
            case ValueKind.Point: return $" point={Bits(arg.Point.X)},{Bits(arg.Point.Y)}";
            case ValueKind.Variant: return $" variant={world.Name(arg.Variant)}";
            default: return $" item={arg.Item}";
        }
    }
}
