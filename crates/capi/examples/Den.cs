// Three wolves hunt two deer. Edit the behaviour file while it runs, and press Enter to stop.
//
//     mono Den.exe FILE

using System;
using System.Threading.Tasks;
using Temperament;

sealed class Den
{
    const int Wolves = 3, FramesPerSecond = 10;
    static readonly ulong[] DeerIds = { 101, 102 };

    readonly World world;
    readonly VarId health;
    readonly SenseId prey;
    readonly EventId bitten, fed;
    readonly ActionId flee, chase;

    // Made once, so that a frame allocates nothing. Those of the wolves go by Agent.Index.
    readonly Agent[] wolves = new Agent[Wolves];
    readonly double[] xs = { 0, 9, 18 }, healths = { 100, 100, 100 };
    // All that the wolves see is one list, of which each has a span.
    readonly ItemSpan[] spans = new ItemSpan[Wolves];
    readonly ulong[] ids = new ulong[Wolves * DeerIds.Length];
    readonly double[] distances = new double[Wolves * DeerIds.Length];
    readonly FieldId[] fields;
    readonly Column[] columns;
    readonly DecisionBuffer decisions = new DecisionBuffer();

    Den(World world)
    {
        this.world = world;
        health = world.Var("health");
        prey = world.Sense("prey");
        bitten = world.Event("bitten");
        fed = world.Event("fed");
        flee = world.Action("flee");
        chase = world.Action("chase");
        fields = new[] { world.Field(prey, "distance") };
        columns = new Column[] { distances };
        for (int w = 0; w < Wolves; w++) wolves[w] = world.Spawn("Wolf", (ulong)w + 1);
    }

    static int Main(string[] args)
    {
        if (args.Length != 1)
        {
            Console.Error.WriteLine("usage: Den.exe FILE");
            return 1;
        }
        try
        {
            Play(args[0]);
            return 0;
        }
        catch (TemperamentException error)
        {
            Console.Error.WriteLine(error.Message);
            return 1;
        }
    }

    static void Play(string path)
    {
        using (var source = Source.Watch(path))
        using (var world = new World(source, seed: 7))
        {
            var den = new Den(world);
            Task enter = Task.Run(() => Console.ReadLine());
            for (int frame = 0; !enter.Wait(1000 / FramesPerSecond); frame++)
            {
                Report report = source.Apply(world);
                if (report != null) Console.WriteLine(report);
                den.Tick(frame);
            }
            Console.WriteLine(world.Explain(den.wolves[0]));
        }
    }

    static double DeerX(ulong id) => id == DeerIds[0] ? 4 : 17;

    void Tick(int frame)
    {
        if (frame % 40 == 10)
        {
            healths[frame / 40 % Wolves] -= 30;
            world.Emit(wolves[frame / 40 % Wolves], bitten);
        }
        world.SetColumn(health, healths);
        int count = 0;
        foreach (Agent wolf in wolves)
        {
            spans[wolf.Index] = new ItemSpan(count, DeerIds.Length);
            foreach (ulong deer in DeerIds)
            {
                ids[count] = deer;
                distances[count++] = Math.Abs(DeerX(deer) - xs[wolf.Index]);
            }
        }
        world.SeeAll(prey, spans, ids, count, fields, columns);
        world.Advance(1.0 / FramesPerSecond);
        foreach (Decision decision in world.DecideAll(decisions))
        {
            if (decision.Changed)
            {
                string action = world.Name(decision.Action) ?? "nothing";
                Console.WriteLine($"{(double)frame / FramesPerSecond,5:F1}s  wolf {decision.Agent.Key}: {action}");
            }
            Act(decision);
        }
    }

    void Act(Decision decision)
    {
        int w = decision.Agent.Index;
        if (decision.Action == chase)
        {
            double gap = DeerX(decision.Steps[0].Args[0].Item) - xs[w];
            xs[w] += Math.Max(-0.5, Math.Min(0.5, gap));
            if (Math.Abs(gap) > 0.5) return;
            world.Finish(decision.Agent, decision.Ticket);
            world.Emit(decision.Agent, fed);
        }
        else if (decision.Action == flee)
        {
            xs[w] -= 0.3;
        }
        else
        {
            xs[w] += 0.1;
            healths[w] = Math.Min(100, healths[w] + 1);
        }
    }
}
