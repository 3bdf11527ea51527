// Uses the bindings of awkward.npc, from its folder.

using Temperament;

sealed class Game : Awkward.IActions
{
    string done;

    public void Move(ulong item, Awkward.Gait gait, Point to, double number, bool truth) => done = $"{item} {gait} {to.Y} {number} {truth}";
    public void Unknown() => done = "unknown";
    public void Dispatch(Awkward.Names name) => done = name.ToString();

    static int Main()
    {
        var source = Source.Load("awkward.npc");
        source.SetContract(Awkward.Contract);
        var world = new World(source, 1);
        var names = new Awkward(world);
        var game = new Game();
        Agent agent = world.Spawn("Odd", 1);
        world.Set(agent, names.Inputs.Int, true);
        world.Set(agent, names.Inputs.Type, names.Variants.Gait[(int)Awkward.Gait.SlowTrot_]);
        var fields = new[] { names.Fields.Default.Size, names.Fields.Default.At };
        world.See(agent, names.Senses.Default, new ulong[] { 7 }, 1, fields, new Column[] { new[] { 3.0 }, new[] { new Point(1, 4) } });
        return names.Dispatch(world.Decide(agent).Steps[0], game) && game.done == "7 Walk 4 6 True" ? 0 : 1;
    }
}
