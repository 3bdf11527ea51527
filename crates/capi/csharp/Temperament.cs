// Temperament for C#. Copy this file into a project, beside the temperament_capi library.
// It is C# 7 with no unsafe code, and needs no package. MIT or Apache-2.0, at your option.

using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text;

namespace Temperament
{
    /// <summary>The sort of mistake for which a call was refused. Later releases may add more.</summary>
    public enum Status
    {
        /// <summary>The call was carried out.</summary>
        Ok,
        /// <summary>The library was given a null pointer.</summary>
        NullPointer,
        /// <summary>The library was given text that is not UTF-8.</summary>
        BadUtf8,
        /// <summary>A NaN or infinite number, a negative step, or too few values.</summary>
        BadValue,
        /// <summary>The program or the agent has nothing of that name.</summary>
        UnknownName,
        /// <summary>The value has the wrong type, or the name can't be used that way.</summary>
        WrongType,
        /// <summary>A key, an item's id or a field was given twice.</summary>
        Duplicate,
        /// <summary>The agent was despawned, or was never in this world.</summary>
        StaleAgent,
        /// <summary>The proposal was committed already, or what it rests on is gone.</summary>
        StaleProposal,
        /// <summary>A limit was reached.</summary>
        Limit,
        /// <summary>Built IR or a save is damaged, or comes from a newer release.</summary>
        BadData,
        /// <summary>A program's files have errors, or a file can't be read or written.</summary>
        BadFile,
        /// <summary>A bug in Temperament.</summary>
        Internal,
        /// <summary>The world is split into parts, until it is joined.</summary>
        Split,
    }

    /// <summary>A refused call, which changed nothing.</summary>
    public sealed class TemperamentException : Exception
    {
        internal TemperamentException(Status status, string message) : base(message) { Status = status; }

        /// <summary>The sort of mistake.</summary>
        public Status Status { get; }
    }

    /// <summary>The form of a report or an explanation.</summary>
    public enum Format
    {
        /// <summary>Lines for a log or an on-screen console.</summary>
        Text,
        /// <summary>One JSON object, for tools.</summary>
        Json,
    }

    /// <summary>An input, world value, trait, tank, memory, window or let.</summary>
    public struct VarId : IEquatable<VarId>
    {
        internal ulong Bits;
        /// <inheritdoc/>
        public bool Equals(VarId other) => Bits == other.Bits;
        /// <inheritdoc/>
        public override bool Equals(object obj) => obj is VarId && Equals((VarId)obj);
        /// <inheritdoc/>
        public override int GetHashCode() => Bits.GetHashCode();
        /// <summary>Whether both stand for one name.</summary>
        public static bool operator ==(VarId a, VarId b) => a.Equals(b);
        /// <summary>Whether they stand for different names.</summary>
        public static bool operator !=(VarId a, VarId b) => !a.Equals(b);
    }

    /// <summary>Something that the game reports to an agent.</summary>
    public struct EventId : IEquatable<EventId>
    {
        internal ulong Bits;
        /// <inheritdoc/>
        public bool Equals(EventId other) => Bits == other.Bits;
        /// <inheritdoc/>
        public override bool Equals(object obj) => obj is EventId && Equals((EventId)obj);
        /// <inheritdoc/>
        public override int GetHashCode() => Bits.GetHashCode();
        /// <summary>Whether both stand for one name.</summary>
        public static bool operator ==(EventId a, EventId b) => a.Equals(b);
        /// <summary>Whether they stand for different names.</summary>
        public static bool operator !=(EventId a, EventId b) => !a.Equals(b);
    }

    /// <summary>Something that the game carries out. The default stands for none.</summary>
    public struct ActionId : IEquatable<ActionId>
    {
        internal ulong Bits;
        /// <inheritdoc/>
        public bool Equals(ActionId other) => Bits == other.Bits;
        /// <inheritdoc/>
        public override bool Equals(object obj) => obj is ActionId && Equals((ActionId)obj);
        /// <inheritdoc/>
        public override int GetHashCode() => Bits.GetHashCode();
        /// <summary>Whether both stand for one name.</summary>
        public static bool operator ==(ActionId a, ActionId b) => a.Equals(b);
        /// <summary>Whether they stand for different names.</summary>
        public static bool operator !=(ActionId a, ActionId b) => !a.Equals(b);
    }

    /// <summary>A list that the game gives each agent.</summary>
    public struct SenseId : IEquatable<SenseId>
    {
        internal ulong Bits;
        /// <inheritdoc/>
        public bool Equals(SenseId other) => Bits == other.Bits;
        /// <inheritdoc/>
        public override bool Equals(object obj) => obj is SenseId && Equals((SenseId)obj);
        /// <inheritdoc/>
        public override int GetHashCode() => Bits.GetHashCode();
        /// <summary>Whether both stand for one name.</summary>
        public static bool operator ==(SenseId a, SenseId b) => a.Equals(b);
        /// <summary>Whether they stand for different names.</summary>
        public static bool operator !=(SenseId a, SenseId b) => !a.Equals(b);
    }

    /// <summary>A field of a sense's items.</summary>
    public struct FieldId : IEquatable<FieldId>
    {
        internal ulong Bits;
        /// <inheritdoc/>
        public bool Equals(FieldId other) => Bits == other.Bits;
        /// <inheritdoc/>
        public override bool Equals(object obj) => obj is FieldId && Equals((FieldId)obj);
        /// <inheritdoc/>
        public override int GetHashCode() => Bits.GetHashCode();
        /// <summary>Whether both stand for one name.</summary>
        public static bool operator ==(FieldId a, FieldId b) => a.Equals(b);
        /// <summary>Whether they stand for different names.</summary>
        public static bool operator !=(FieldId a, FieldId b) => !a.Equals(b);
    }

    /// <summary>A variant of an enum.</summary>
    public struct VariantId : IEquatable<VariantId>
    {
        internal ulong Bits;
        /// <inheritdoc/>
        public bool Equals(VariantId other) => Bits == other.Bits;
        /// <inheritdoc/>
        public override bool Equals(object obj) => obj is VariantId && Equals((VariantId)obj);
        /// <inheritdoc/>
        public override int GetHashCode() => Bits.GetHashCode();
        /// <summary>Whether both stand for one name.</summary>
        public static bool operator ==(VariantId a, VariantId b) => a.Equals(b);
        /// <summary>Whether they stand for different names.</summary>
        public static bool operator !=(VariantId a, VariantId b) => !a.Equals(b);
    }

    /// <summary>A group that decides. The default is an agent's main entry, or else its first.</summary>
    public struct EntryId : IEquatable<EntryId>
    {
        internal ulong Bits;
        /// <inheritdoc/>
        public bool Equals(EntryId other) => Bits == other.Bits;
        /// <inheritdoc/>
        public override bool Equals(object obj) => obj is EntryId && Equals((EntryId)obj);
        /// <inheritdoc/>
        public override int GetHashCode() => Bits.GetHashCode();
        /// <summary>Whether both stand for one name.</summary>
        public static bool operator ==(EntryId a, EntryId b) => a.Equals(b);
        /// <summary>Whether they stand for different names.</summary>
        public static bool operator !=(EntryId a, EntryId b) => !a.Equals(b);
    }

    /// <summary>An agent of a world. It goes stale when the agent is despawned.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Agent : IEquatable<Agent>
    {
        readonly ulong key;
        readonly int index, generation;

        internal Agent(IntPtr at)
        {
            key = (ulong)Marshal.ReadInt64(at);
            index = Marshal.ReadInt32(at, 8);
            generation = Marshal.ReadInt32(at, 12);
        }

        /// <summary>The number that the game gave at spawn.</summary>
        public ulong Key => key;
        /// <summary>Its place in a column. Indexes count from 0, and a later agent reuses one.</summary>
        public int Index => index;
        /// <inheritdoc/>
        public bool Equals(Agent other) => key == other.key && index == other.index && generation == other.generation;
        /// <inheritdoc/>
        public override bool Equals(object obj) => obj is Agent && Equals((Agent)obj);
        /// <inheritdoc/>
        public override int GetHashCode() => key.GetHashCode();
        /// <inheritdoc/>
        public override string ToString() => "agent " + key;
        /// <summary>Whether both are one agent.</summary>
        public static bool operator ==(Agent a, Agent b) => a.Equals(b);
        /// <summary>Whether they are different agents.</summary>
        public static bool operator !=(Agent a, Agent b) => !a.Equals(b);
    }

    /// <summary>A position. A flat game leaves Z at 0.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Point
    {
        /// <summary>The first coordinate.</summary>
        public double X;
        /// <summary>The second coordinate.</summary>
        public double Y;
        /// <summary>The third coordinate.</summary>
        public double Z;

        /// <summary>Makes a point.</summary>
        public Point(double x, double y, double z = 0) { X = x; Y = y; Z = z; }

        /// <inheritdoc/>
        public override string ToString() => string.Format(CultureInfo.InvariantCulture, "({0}, {1}, {2})", X, Y, Z);

        /// <summary>
        /// Packs bodies into a circle about this point: the spots that one can move to. It writes as
        /// many as fit in <paramref name="spots"/>, and says how many there are.
        /// </summary>
        public int PackCircles(double reach, double bodyRadius, Point[] spots)
        {
            IntPtr count;
            Native.Check(Native.tmt_pack_circles(this, reach, bodyRadius, spots, Native.Length(spots, nameof(spots)), out count));
            return (int)count;
        }
    }

    /// <summary>The type of a <see cref="Value"/>.</summary>
    public enum ValueKind
    {
        /// <summary>A number, duration or time of day.</summary>
        Number = 1,
        /// <summary>A truth.</summary>
        Bool,
        /// <summary>A position.</summary>
        Point,
        /// <summary>One of an enum's variants.</summary>
        Variant,
        /// <summary>The id of an item: an action's argument, or what a memory holds.</summary>
        Item,
        /// <summary>No item, in a memory or a <c>let</c> that could hold one.</summary>
        Nothing = 8,
    }

    /// <summary>A value of any type. Reading it as another type throws.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Value
    {
        readonly ValueKind kind;
        readonly long first, second, third;

        Value(ValueKind kind, long first, long second = 0, long third = 0)
        {
            this.kind = kind;
            this.first = first;
            this.second = second;
            this.third = third;
        }

        internal Value(IntPtr at) : this(
            (ValueKind)Marshal.ReadInt32(at), Marshal.ReadInt64(at, Data),
            Marshal.ReadInt64(at, Data + 8), Marshal.ReadInt64(at, Data + 16))
        {
        }

        internal static readonly int Size = Marshal.SizeOf(typeof(Value));
        static readonly int Data = Size - 24;

        /// <summary>Which type it has.</summary>
        public ValueKind Kind => kind;
        /// <summary>The number.</summary>
        public double Number => Real(As(ValueKind.Number));
        /// <summary>The truth.</summary>
        public bool Bool => As(ValueKind.Bool) != 0;
        /// <summary>The position.</summary>
        public Point Point => new Point(Real(As(ValueKind.Point)), Real(second), Real(third));
        /// <summary>The variant.</summary>
        public VariantId Variant => new VariantId { Bits = (ulong)As(ValueKind.Variant) };
        /// <summary>The item's id.</summary>
        public ulong Item => (ulong)As(ValueKind.Item);

        /// <summary>No item, to empty a memory.</summary>
        public static Value Nothing => new Value(ValueKind.Nothing, 0);
        /// <summary>An item, for a memory.</summary>
        public static Value OfItem(ulong id) => new Value(ValueKind.Item, (long)id);

        /// <summary>Wraps a number.</summary>
        public static implicit operator Value(double number) => new Value(ValueKind.Number, Bits(number));
        /// <summary>Wraps a truth.</summary>
        public static implicit operator Value(bool truth) => new Value(ValueKind.Bool, truth ? -1 : 0);
        /// <summary>Wraps a position.</summary>
        public static implicit operator Value(Point p) => new Value(ValueKind.Point, Bits(p.X), Bits(p.Y), Bits(p.Z));
        /// <summary>Wraps a variant.</summary>
        public static implicit operator Value(VariantId variant) => new Value(ValueKind.Variant, (long)variant.Bits);

        /// <inheritdoc/>
        public override string ToString()
        {
            switch (kind)
            {
                case ValueKind.Number: return Number.ToString(CultureInfo.InvariantCulture);
                case ValueKind.Bool: return Bool ? "true" : "false";
                case ValueKind.Point: return Point.ToString();
                case ValueKind.Item: return "item " + Item;
                default: return kind.ToString();
            }
        }

        long As(ValueKind wanted)
        {
            if (kind != wanted) throw new InvalidOperationException($"The value's type is {kind}, not {wanted}.");
            return first;
        }

        static long Bits(double number) => BitConverter.DoubleToInt64Bits(number);
        static double Real(long bits) => BitConverter.Int64BitsToDouble(bits);
    }

    /// <summary>An array of values, which is not copied. Arrays of each type convert to it.</summary>
    public struct Column
    {
        internal Array Values;
        internal ValueKind Kind;

        /// <summary>Wraps numbers, which are the fastest.</summary>
        public static implicit operator Column(double[] values) => new Column { Values = values, Kind = ValueKind.Number };
        /// <summary>Wraps truths.</summary>
        public static implicit operator Column(bool[] values) => new Column { Values = values, Kind = ValueKind.Bool };
        /// <summary>Wraps positions.</summary>
        public static implicit operator Column(Point[] values) => new Column { Values = values, Kind = ValueKind.Point };
        /// <summary>Wraps variants.</summary>
        public static implicit operator Column(VariantId[] values) => new Column { Values = values, Kind = ValueKind.Variant };
        /// <summary>Wraps numbers of single precision.</summary>
        public static implicit operator Column(float[] values) => new Column { Values = values, Kind = Native.NumberF32 };

        /// <summary>Wraps positions of three floats each, such as Unity's or Godot's Vector3.</summary>
        public static Column OfVectors<T>(T[] values) where T : struct
        {
            FieldInfo[] fields = typeof(T).GetFields(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic);
            if (fields.Length != 3 || !Array.TrueForAll(fields, field => field.FieldType == typeof(float)) || Marshal.SizeOf<T>() != 12)
                throw new ArgumentException($"{typeof(T).Name} is not three floats.", nameof(values));
            return new Column { Values = values, Kind = Native.PointF32 };
        }

        // The library can't see an array's length, so this check keeps it within the array.
        internal Native.Column Pin(ulong handle, int count, out GCHandle pin)
        {
            Native.CheckCount(Values, count, "values");
            pin = GCHandle.Alloc(Values, GCHandleType.Pinned);
            return new Native.Column { Handle = handle, Values = pin.AddrOfPinnedObject(), Type = Kind };
        }
    }

    /// <summary>Which of the ids and values in <see cref="World.SeeAll"/> are one agent's items.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct ItemSpan
    {
        /// <summary>The place of its first item.</summary>
        public int Start;
        /// <summary>How many it has.</summary>
        public int Count;

        /// <summary>Makes a span.</summary>
        public ItemSpan(int start, int count)
        {
            Start = start;
            Count = count;
        }
    }

    /// <summary>An agent that a bulk call left as it was, because of a bad value.</summary>
    public struct SkippedAgent
    {
        /// <summary>Which agent.</summary>
        public Agent Agent { get; internal set; }
        /// <summary>The sort of mistake.</summary>
        public Status Status { get; internal set; }
        /// <summary>Why.</summary>
        public string Error { get; internal set; }
        /// <inheritdoc/>
        public override string ToString() => Error;
    }

    // The arguments of one bulk call, held in place until this is disposed. It is used again.
    sealed class BulkArguments : IDisposable
    {
        internal Native.Column[] Columns = { };
        GCHandle[] pins = { };
        int pinned;
        readonly IntPtr[] skipped = new IntPtr[1], skippedCount = new IntPtr[1];
        List<SkippedAgent> list;

        internal IntPtr Width => (IntPtr)pinned;
        // Null tells the library to refuse the whole call.
        internal IntPtr[] Skipped => list == null ? null : skipped;
        internal IntPtr[] SkippedCount => list == null ? null : skippedCount;

        internal BulkArguments Begin(List<SkippedAgent> wanted = null)
        {
            list = wanted;
            return this;
        }

        // Gives the length of the shortest column.
        internal IntPtr Pin(VarId[] names, Column[] values)
        {
            Reserve(Native.Given(names, nameof(names)).Length, values);
            int count = values.Length == 0 ? 0 : int.MaxValue;
            foreach (Column column in values) count = Math.Min(count, Native.Given(column.Values, nameof(values)).Length);
            for (; pinned < names.Length; pinned++) Columns[pinned] = values[pinned].Pin(names[pinned].Bits, count, out pins[pinned]);
            return (IntPtr)count;
        }

        internal void Pin(ulong[] ids, int count, FieldId[] fields, Column[] values)
        {
            Native.CheckCount(ids, count, nameof(ids));
            Reserve(Native.Given(fields, nameof(fields)).Length, values);
            for (; pinned < fields.Length; pinned++) Columns[pinned] = values[pinned].Pin(fields[pinned].Bits, count, out pins[pinned]);
        }

        internal void Check(Status status, World owner)
        {
            Native.Check(status);
            if (list == null) return;
            list.Clear();
            for (int i = 0; i < (int)skippedCount[0]; i++)
            {
                var one = Marshal.PtrToStructure<Native.Skipped>(skipped[0] + i * Marshal.SizeOf<Native.Skipped>());
                list.Add(new SkippedAgent { Agent = one.Agent, Status = one.Status, Error = Native.Text(one.Error) });
            }
            GC.KeepAlive(owner);
        }

        public void Dispose()
        {
            while (pinned > 0) pins[--pinned].Free();
        }

        void Reserve(int width, Column[] values)
        {
            if (Native.Given(values, nameof(values)).Length != width)
                throw new ArgumentException($"There are {values.Length} columns for {width} names.", nameof(values));
            if (Columns.Length >= width) return;
            Columns = new Native.Column[width];
            pins = new GCHandle[width];
        }
    }

    /// <summary>A read-only list that can be walked without allocating.</summary>
    public struct Slice<T> : IReadOnlyList<T>
    {
        readonly T[] items;
        readonly int start;

        internal Slice(T[] items, int start, int count)
        {
            this.items = items;
            this.start = start;
            Count = count;
        }

        /// <inheritdoc/>
        public int Count { get; }

        /// <inheritdoc/>
        public T this[int index]
        {
            get
            {
                if ((uint)index >= (uint)Count) throw new ArgumentOutOfRangeException(nameof(index));
                return items[start + index];
            }
        }

        /// <summary>What foreach uses.</summary>
        public Enumerator GetEnumerator() => new Enumerator { All = this };
        IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();
        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        /// <summary>A place in a slice.</summary>
        public struct Enumerator : IEnumerator<T>
        {
            internal Slice<T> All;
            int passed;

            /// <inheritdoc/>
            public T Current => All[passed - 1];
            object IEnumerator.Current => Current;
            /// <inheritdoc/>
            public bool MoveNext() => ++passed <= All.Count;
            /// <inheritdoc/>
            public void Reset() => passed = 0;
            /// <inheritdoc/>
            public void Dispose() { }
        }
    }

    /// <summary>An action to carry out.</summary>
    public struct Step
    {
        /// <summary>Compare it with the handles from <see cref="World.Action"/>.</summary>
        public ActionId Action { get; internal set; }
        /// <summary>Its arguments, evaluated afresh at every decision.</summary>
        public Slice<Value> Args { get; internal set; }
    }

    /// <summary>What an agent chose. Its slices last until the buffer that holds them is used again.</summary>
    public struct Decision
    {
        /// <summary>Whose decision it is.</summary>
        public Agent Agent { get; internal set; }
        /// <summary>What to do, in order. There are none if nothing was chosen.</summary>
        public Slice<Step> Steps { get; internal set; }
        /// <summary>The first step's action, or the default if nothing was chosen.</summary>
        public ActionId Action => Steps.Count > 0 ? Steps[0].Action : default(ActionId);
        /// <summary>The score of the chosen motive or sequence, without inertia.</summary>
        public double Score { get; internal set; }
        /// <summary>Whether the motive or its targets differ from the entry's choice until now.</summary>
        public bool Changed { get; internal set; }
        /// <summary>What to pass to Finish or Fail; 0 if nothing was chosen.</summary>
        public ulong Ticket { get; internal set; }
        /// <summary>The tickets of earlier choices that are over, though the game didn't end them.</summary>
        public Slice<ulong> Ended { get; internal set; }
        /// <summary>Null, unless this agent of a crowd is stale, or passed the work limit and so keeps its choice.</summary>
        public string Error { get; internal set; }
    }

    /// <summary>Room for decisions. Keep one and pass it to each call, which then allocates nothing.</summary>
    public sealed class DecisionBuffer
    {
        static readonly int Size = Marshal.SizeOf(typeof(Native.Decision)), StepSize = Marshal.SizeOf(typeof(Native.Step));
        static readonly int Word = IntPtr.Size;

        Decision[] decisions = { };
        Step[] steps = { };
        Value[] args = { };
        ulong[] ended = { };
        int stepsUsed, argsUsed, endedUsed;

        // It reads by offsets, since Marshal.PtrToStructure allocates.
        internal Slice<Decision> Read(IntPtr first, int count)
        {
            stepsUsed = argsUsed = endedUsed = 0;
            // Room ahead, so that a tick with more changes than any before needn't allocate.
            Reserve(ref decisions, count);
            Reserve(ref steps, count);
            Reserve(ref args, 2 * count);
            Reserve(ref ended, count);
            for (int i = 0; i < count; i++)
            {
                IntPtr at = first + i * Size, lists = at + 40;
                decisions[i] = new Decision
                {
                    Agent = new Agent(at),
                    Ticket = (ulong)Marshal.ReadInt64(at, 24),
                    Score = BitConverter.Int64BitsToDouble(Marshal.ReadInt64(at, 32)),
                    Steps = ReadSteps(Marshal.ReadIntPtr(lists), (int)Marshal.ReadIntPtr(lists, Word)),
                    Ended = ReadEnded(Marshal.ReadIntPtr(lists, 2 * Word), (int)Marshal.ReadIntPtr(lists, 3 * Word)),
                    Error = Native.Text(Marshal.ReadIntPtr(lists, 4 * Word)),
                    Changed = Marshal.ReadByte(lists, 5 * Word) != 0,
                };
            }
            return new Slice<Decision>(decisions, 0, count);
        }

        internal Slice<Step> ReadSteps(IntPtr first, int count)
        {
            Reserve(ref steps, stepsUsed + count);
            for (int i = 0; i < count; i++)
            {
                IntPtr at = first + i * StepSize, firstArg = Marshal.ReadIntPtr(at, 8);
                int argCount = (int)Marshal.ReadIntPtr(at, 8 + Word);
                Reserve(ref args, argsUsed + argCount);
                for (int a = 0; a < argCount; a++) args[argsUsed++] = new Value(firstArg + a * Value.Size);
                steps[stepsUsed++] = new Step
                {
                    Action = new ActionId { Bits = (ulong)Marshal.ReadInt64(at) },
                    Args = new Slice<Value>(args, argsUsed - argCount, argCount),
                };
            }
            return new Slice<Step>(steps, stepsUsed - count, count);
        }

        Slice<ulong> ReadEnded(IntPtr first, int count)
        {
            Reserve(ref ended, endedUsed + count);
            for (int i = 0; i < count; i++) ended[endedUsed++] = (ulong)Marshal.ReadInt64(first, 8 * i);
            return new Slice<ulong>(ended, endedUsed - count, count);
        }

        // Slices made earlier keep the old array, so nothing needs copying.
        static void Reserve<T>(ref T[] items, int count)
        {
            if (items.Length < count) items = new T[2 * count];
        }
    }

    /// <summary>Why a job's stage ended.</summary>
    public enum StageEnd
    {
        /// <summary>None has: the job has just begun, or been resumed.</summary>
        None,
        /// <summary>The game finished it.</summary>
        Finished,
        /// <summary>Its <c>until</c> came true.</summary>
        Until,
        /// <summary>It went on for as long as its <c>lasts</c>.</summary>
        Lasted,
        /// <summary>Its <c>timeout</c> ran out.</summary>
        Timeout,
        /// <summary>The motive's <c>limit</c> ran out.</summary>
        Limit,
        /// <summary>An argument was NaN, infinite or <c>nothing</c>.</summary>
        Fault,
    }

    /// <summary>Where a job has got to.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Stage
    {
        /// <summary>The present stage's place among those written, from 0.</summary>
        public readonly int Index;
        /// <summary>How many stages the job has.</summary>
        public readonly int Count;
        /// <summary>Why the stage before it ended.</summary>
        public readonly StageEnd After;
    }

    /// <summary>What went wrong at a fault's place.</summary>
    public enum FaultCause
    {
        /// <summary>A value came out NaN or infinite.</summary>
        NotFinite,
        /// <summary>An action's argument was <c>nothing</c>.</summary>
        Nothing,
        /// <summary>A message was dropped, since its sender had too many waiting.</summary>
        TooManyMessages,
    }

    /// <summary>A place where something went wrong, so that it was skipped.</summary>
    public struct Fault
    {
        /// <summary>From the root file's folder.</summary>
        public string File { get; internal set; }
        /// <summary>Counted from 1.</summary>
        public int Line { get; internal set; }
        /// <summary>Counted in characters, from 1.</summary>
        public int Column { get; internal set; }
        /// <summary>How often it happened.</summary>
        public ulong Count { get; internal set; }
        /// <summary>What went wrong.</summary>
        public FaultCause Cause { get; internal set; }
        /// <inheritdoc/>
        public override string ToString() => $"{File}:{Line}:{Column}: {Words} {Count} time(s)";

        string Words =>
            Cause == FaultCause.Nothing ? "an argument of nothing" :
            Cause == FaultCause.TooManyMessages ? "too many messages" : "NaN or infinite";
    }

    /// <summary>The outcome of an edit.</summary>
    public sealed class Report
    {
        /// <summary>False if the files have errors, so that the last good program still runs.</summary>
        public bool Loaded { get; internal set; }
        /// <summary>What changed, or the errors.</summary>
        public string Text { get; internal set; }
        /// <inheritdoc/>
        public override string ToString() => Text;
    }

    /// <summary>Behaviour that is ready to run. Disposing it doesn't harm the worlds that run it.</summary>
    public sealed class NpcProgram : IDisposable
    {
        internal Native.ProgramHandle Handle;

        internal NpcProgram() { }

        /// <summary>Loads the text that <c>temperament build</c> writes.</summary>
        public static NpcProgram FromRon(string ron)
        {
            Native.CheckLevel();
            var program = new NpcProgram();
            Native.Check(Native.tmt_program_from_ron(Native.Utf8(ron, nameof(ron)), out program.Handle));
            return program;
        }

        /// <summary>Compiles the file at <paramref name="root"/> and its imports, from their paths and texts.</summary>
        public static NpcProgram Compile(string root, IEnumerable<KeyValuePair<string, string>> files)
        {
            if (files == null) throw new ArgumentNullException(nameof(files));
            Native.CheckLevel();
            var pins = new List<GCHandle>();
            Func<byte[], IntPtr> pin = bytes =>
            {
                pins.Add(GCHandle.Alloc(bytes, GCHandleType.Pinned));
                return pins[pins.Count - 1].AddrOfPinnedObject();
            };
            try
            {
                var all = new List<Native.File>();
                foreach (var file in files)
                {
                    byte[] path = Native.Utf8(file.Key, nameof(files)), text = Native.Utf8(file.Value, nameof(files));
                    all.Add(new Native.File { Path = pin(path), Bytes = pin(text), Length = (IntPtr)(text.Length - 1) });
                }
                var program = new NpcProgram();
                Native.Check(Native.tmt_program_compile(Native.Utf8(root, nameof(root)), all.ToArray(), (IntPtr)all.Count, out program.Handle));
                return program;
            }
            finally
            {
                pins.ForEach(each => each.Free());
            }
        }

        /// <inheritdoc/>
        public void Dispose() => Handle.Dispose();
    }

    /// <summary>A program on disk: a root .npc file and all that it imports, or a file of built IR.</summary>
    public sealed class Source : IDisposable
    {
        Native.SourceHandle handle;

        Source() { Native.CheckLevel(); }

        /// <summary>Loads a program, and reads its files again only on <see cref="Reload"/>.</summary>
        public static Source Load(string path)
        {
            var source = new Source();
            Native.Check(Native.tmt_source_load(Native.Utf8(path, nameof(path)), out source.handle));
            return source;
        }

        /// <summary>Loads a program, and compiles each later edit on another thread for <see cref="Apply"/>.</summary>
        public static Source Watch(string path)
        {
            var source = new Source();
            Native.Check(Native.tmt_source_watch(Native.Utf8(path, nameof(path)), out source.handle));
            return source;
        }

        /// <summary>Like <see cref="Watch"/>, but reads the files at intervals. It suits a network drive.</summary>
        public static Source Poll(string path, TimeSpan interval)
        {
            var source = new Source();
            Native.Check(Native.tmt_source_poll(Native.Utf8(path, nameof(path)), interval.TotalSeconds, out source.handle));
            return source;
        }

        /// <summary>The program that was last loaded or applied. It is yours to dispose.</summary>
        public NpcProgram GetProgram()
        {
            var program = new NpcProgram();
            Native.Check(Native.tmt_source_program(handle, out program.Handle));
            return program;
        }

        /// <summary>Swaps in the latest edit, or gives null if none is ready. It never waits, so call it every frame.</summary>
        public Report Apply(World world, Format format = Format.Text)
        {
            byte loaded;
            IntPtr text;
            Native.Check(Native.tmt_source_apply(handle, Native.Given(world, nameof(world)).Handle, format, out loaded, out text));
            return text == IntPtr.Zero ? null : new Report { Loaded = loaded != 0, Text = Native.Take(text) };
        }

        /// <summary>Reads and compiles the files now, and swaps the result in if it is good.</summary>
        public Report Reload(World world, Format format = Format.Text)
        {
            byte loaded;
            IntPtr text;
            Native.Check(Native.tmt_source_reload(handle, Native.Given(world, nameof(world)).Handle, format, out loaded, out text));
            return new Report { Loaded = loaded != 0, Text = Native.Take(text) };
        }

        /// <summary>Refuses every later edit that would break the game, given the text that `temperament contract` writes.</summary>
        public void SetContract(string contract) => Native.Check(Native.tmt_source_set_contract(handle, Native.Utf8(contract, nameof(contract))));

        /// <summary>Lets `temperament inspect` look into the world that is given to <see cref="Apply"/>, from this machine only.</summary>
        public void Inspect(bool readOnly = false) => Native.Check(Native.tmt_source_inspect(handle, (byte)(readOnly ? 1 : 0)));

        /// <summary>Whether the inspector wants the game to stand still. Go on calling <see cref="Apply"/> meanwhile.</summary>
        public bool IsPaused
        {
            get
            {
                byte paused;
                Native.Check(Native.tmt_inspector_paused(handle, out paused));
                return paused != 0;
            }
        }

        /// <summary>Gives an agent a name in the inspector.</summary>
        public void Name(ulong key, string name) => Native.Check(Native.tmt_inspector_name(handle, key, Native.Utf8(name, nameof(name))));

        /// <summary>Has the inspector follow and show an agent, as on a click in the game's window.</summary>
        public void Select(ulong key) => Native.Check(Native.tmt_inspector_select(handle, key));

        /// <summary>Stops watching.</summary>
        public void Dispose() => handle.Dispose();
    }

    /// <summary>Records a world's calls, for `temperament replay`, `diff` and `inspect`.</summary>
    public sealed class NpcRecorder : IDisposable
    {
        Native.RecorderHandle handle;

        NpcRecorder() { }

        /// <summary>Records everything from now on to a file. It replaces no file but an earlier recording.</summary>
        public static NpcRecorder ToFile(World world, string path)
        {
            var recorder = new NpcRecorder();
            Native.Check(Native.tmt_recorder_to_file(Native.Given(world, nameof(world)).Handle, Native.Utf8(path, nameof(path)), out recorder.handle));
            return recorder;
        }

        /// <summary>Keeps the last stretch of the game in about this many bytes, for <see cref="Save"/>.</summary>
        public static NpcRecorder Buffered(World world, int bytes)
        {
            if (bytes < 0) throw new ArgumentOutOfRangeException(nameof(bytes));
            var recorder = new NpcRecorder();
            Native.Check(Native.tmt_recorder_buffered(Native.Given(world, nameof(world)).Handle, (IntPtr)bytes, out recorder.handle));
            return recorder;
        }

        /// <summary>Takes in the calls since this was last called. Call it once a frame, and before <see cref="Dispose"/>.</summary>
        public void Record(World world) => Native.Check(Native.tmt_recorder_record(handle, Native.Given(world, nameof(world)).Handle));

        /// <summary>Writes all that is recorded so far to a file, and goes on recording.</summary>
        public void Save(World world, string path) => Native.Check(Native.tmt_recorder_save(handle, Native.Given(world, nameof(world)).Handle, Native.Utf8(path, nameof(path))));

        /// <summary>Completes the file, if there is one.</summary>
        public void Dispose() => handle.Dispose();
    }

#if NETCOREAPP3_0_OR_GREATER
    /// <summary>For a host that loads the game's assembly from a stream, as Godot does, so that .NET can't look beside it.</summary>
    public static class NpcLibrary
    {
        /// <summary>Call it once, before anything else here. It sets this assembly's one resolver of native libraries.</summary>
        public static void LoadFrom(string folder)
        {
            var file = RuntimeInformation.IsOSPlatform(OSPlatform.Windows) ? $"{Native.Library}.dll"
                : RuntimeInformation.IsOSPlatform(OSPlatform.OSX) ? $"lib{Native.Library}.dylib" : $"lib{Native.Library}.so";
            var library = NativeLibrary.Load(System.IO.Path.Combine(System.IO.Path.GetFullPath(folder), file));
            NativeLibrary.SetDllImportResolver(typeof(NpcLibrary).Assembly, (name, assembly, paths) => name == Native.Library ? library : IntPtr.Zero);
        }
    }
#endif

    /// <summary>
    /// Agents, their state, and the program that they run. Threads may share it only while they all just
    /// read: Get, Evaluate, Search, Explain, Save and Clone.
    /// </summary>
    public sealed class World : IDisposable
    {
        internal Native.WorldHandle Handle;
        readonly BulkArguments bulk = new BulkArguments();
        IntPtr[] partHandles = { };
        WorldPart[] parts = { };

        World() { }

        /// <summary>Makes a world with no agents, at 00:00 on day 0. The seed makes all of its dice.</summary>
        public World(NpcProgram program, ulong seed)
        {
            Native.Check(Native.tmt_world_new(Native.Given(program, nameof(program)).Handle, seed, out Handle));
        }

        /// <summary>Makes a world that runs a source's program.</summary>
        public World(Source source, ulong seed)
        {
            using (var program = Native.Given(source, nameof(source)).GetProgram())
                Native.Check(Native.tmt_world_new(program.Handle, seed, out Handle));
        }

        /// <summary>Copies the world, as for rollback. Agents and handles are good in both.</summary>
        public World Clone()
        {
            var copy = new World();
            Native.Check(Native.tmt_world_clone(Handle, out copy.Handle));
            return copy;
        }

        /// <summary>Swaps in another program, and moves all state over by name.</summary>
        public Report Reload(NpcProgram program, Format format = Format.Text)
        {
            IntPtr text;
            Native.Check(Native.tmt_world_reload(Handle, Native.Given(program, nameof(program)).Handle, format, out text));
            return new Report { Loaded = true, Text = Native.Take(text) };
        }

        /// <inheritdoc/>
        public void Dispose() => Handle.Dispose();

        /// <summary>Finds a value's handle. Handles hold across reloads, so find each once.</summary>
        public VarId Var(string name) => new VarId { Bits = Find(1, name) };
        /// <summary>Finds an event's handle.</summary>
        public EventId Event(string name) => new EventId { Bits = Find(2, name) };
        /// <summary>Finds an action's handle.</summary>
        public ActionId Action(string name) => new ActionId { Bits = Find(3, name) };
        /// <summary>Finds a sense's handle.</summary>
        public SenseId Sense(string name) => new SenseId { Bits = Find(4, name) };
        /// <summary>Finds the handle of a variant, given as <c>home</c> or <c>Place.home</c>.</summary>
        public VariantId Variant(string name) => new VariantId { Bits = Find(5, name) };
        /// <summary>Finds an entry's handle.</summary>
        public EntryId Entry(string name) => new EntryId { Bits = Find(6, name) };

        /// <summary>Finds the handle of one of a sense's fields.</summary>
        public FieldId Field(SenseId sense, string name)
        {
            FieldId field;
            Native.Check(Native.tmt_field(Handle, sense.Bits, Native.Utf8(name, nameof(name)), out field.Bits));
            return field;
        }

        /// <summary>An action's name, or null for the default.</summary>
        public string Name(ActionId action) => action.Bits == 0 ? null : Name(action.Bits);
        /// <summary>A variant's name.</summary>
        public string Name(VariantId variant) => Name(variant.Bits);

        /// <summary>Adds an agent. No two living agents may have the same key, which fixes the agent's dice.</summary>
        public Agent Spawn(string archetype, ulong key)
        {
            Agent agent;
            Native.Check(Native.tmt_spawn(Handle, Native.Utf8(archetype, nameof(archetype)), key, out agent));
            return agent;
        }

        /// <summary>Adds an agent with a value for each name. They are there before its tanks start.</summary>
        public Agent Spawn(string archetype, ulong key, VarId[] names, Value[] values)
        {
            Agent agent;
            IntPtr count = Native.Length(names, nameof(names));
            if (Native.Length(values, nameof(values)) != count)
                throw new ArgumentException($"There are {values.Length} values for {count} names.", nameof(values));
            Native.Check(Native.tmt_spawn_with(Handle, Native.Utf8(archetype, nameof(archetype)), key, names, values, count, out agent));
            return agent;
        }

        /// <summary>Removes an agent, which frees its key.</summary>
        public void Despawn(Agent agent) => Native.Check(Native.tmt_despawn(Handle, agent));

        /// <summary>Finds the living agent with this key, if there is one.</summary>
        public bool TryGetAgent(ulong key, out Agent agent)
        {
            agent = default(Agent);
            Status status = Native.tmt_agent(Handle, key, out agent);
            if (status != Status.StaleAgent) Native.Check(status);
            return status == Status.Ok;
        }

        /// <summary>Lists the living agents, by rising index.</summary>
        public Agent[] GetAgents()
        {
            IntPtr count;
            Native.Check(Native.tmt_agents(Handle, null, IntPtr.Zero, out count));
            var agents = new Agent[(int)count];
            Native.Check(Native.tmt_agents(Handle, agents, count, out count));
            return agents;
        }

        /// <summary>The name of an agent's archetype.</summary>
        public string Archetype(Agent agent)
        {
            IntPtr text;
            Native.Check(Native.tmt_archetype(Handle, agent, out text));
            return Native.Take(text);
        }

        /// <summary>Sets an agent's input, trait, tank or memory.</summary>
        public void Set(Agent agent, VarId name, Value value) => Native.Check(Native.tmt_set(Handle, agent, name.Bits, value));
        /// <summary>Sets a world value.</summary>
        public void Set(VarId name, Value value) => Native.Check(Native.tmt_set_world(Handle, name.Bits, value));

        /// <summary>Reads any value that an agent sees, windows and lets included.</summary>
        public Value Get(Agent agent, VarId name)
        {
            Value value;
            Native.Check(Native.tmt_get(Handle, agent, name.Bits, out value));
            return value;
        }

        /// <summary>Reads a world value.</summary>
        public Value Get(VarId name)
        {
            Value value;
            Native.Check(Native.tmt_get_world(Handle, name.Bits, out value));
            return value;
        }

        /// <summary>Sets a value of every agent that has it, from an array with one at each <see cref="Agent.Index"/>.</summary>
        public void SetColumn(VarId name, Column values)
        {
            GCHandle pin;
            int count = (int)Native.Length(values.Values, nameof(values));
            Native.Column column = values.Pin(name.Bits, count, out pin);
            try { Native.Check(Native.tmt_set_column(Handle, column, (IntPtr)count)); }
            finally { pin.Free(); }
        }

        /// <summary>
        /// Several of <see cref="SetColumn"/> in one pass. One bad value, such as a NaN, refuses the call, unless
        /// there is a list for <paramref name="skipped"/>: then only its agent is left as it was, and listed.
        /// </summary>
        public void SetColumns(VarId[] names, Column[] values, List<SkippedAgent> skipped = null)
        {
            using (bulk.Begin(skipped))
            {
                IntPtr count = bulk.Pin(names, values);
                bulk.Check(Native.tmt_set_columns(Handle, bulk.Columns, bulk.Width, count, bulk.Skipped, bulk.SkippedCount), this);
            }
        }

        /// <summary>
        /// Replaces an agent's items of a sense with the first <paramref name="count"/> ids. Each field has
        /// the column at its own place in <paramref name="values"/>; the other fields take their defaults.
        /// </summary>
        public void See(Agent agent, SenseId sense, ulong[] ids, int count, FieldId[] fields, Column[] values)
        {
            using (bulk.Begin())
            {
                bulk.Pin(ids, count, fields, values);
                bulk.Check(Native.tmt_see(Handle, agent, sense.Bits, ids, (IntPtr)count, bulk.Columns, bulk.Width), this);
            }
        }

        /// <summary>
        /// <see cref="See"/> for every agent at once, with a span at each <see cref="Agent.Index"/>. Spans may
        /// overlap. <paramref name="skipped"/> is as in <see cref="SetColumns"/>.
        /// </summary>
        public void SeeAll(SenseId sense, ItemSpan[] spans, ulong[] ids, int count, FieldId[] fields, Column[] values, List<SkippedAgent> skipped = null)
        {
            using (bulk.Begin(skipped))
            {
                bulk.Pin(ids, count, fields, values);
                bulk.Check(Native.tmt_see_all(
                    Handle, sense.Bits, spans, Native.Length(spans, nameof(spans)), ids, (IntPtr)count,
                    bulk.Columns, bulk.Width, bulk.Skipped, bulk.SkippedCount), this);
            }
        }

        /// <summary>Reports an event to an agent.</summary>
        public void Emit(Agent agent, EventId name, double amount = 100) => Native.Check(Native.tmt_emit(Handle, agent, name.Bits, amount));
        /// <summary>Reports an event with the id of the item that caused it.</summary>
        public void EmitBy(Agent agent, EventId name, ulong source, double amount = 100) => Native.Check(Native.tmt_emit_by(Handle, agent, name.Bits, amount, source));

        /// <summary>Reads one item's level in an agent's item tank.</summary>
        public double GetLevel(Agent agent, VarId tank, ulong item)
        {
            double level;
            Native.Check(Native.tmt_get_level(Handle, agent, tank.Bits, item, out level));
            return level;
        }

        /// <summary>Sets one item's level in an agent's item tank. It is clamped into the tank's range.</summary>
        public void SetLevel(Agent agent, VarId tank, ulong item, double level) => Native.Check(Native.tmt_set_level(Handle, agent, tank.Bits, item, level));
        /// <summary>Makes every agent forget an item, as when it dies and its id will be used again.</summary>
        public void Forget(SenseId sense, ulong item) => Native.Check(Native.tmt_forget(Handle, sense.Bits, item));
        /// <summary>The agents that have a claim on an item, with or without an <c>as</c>, by rising key.</summary>
        public Agent[] Claims(SenseId sense, ulong item, VariantId variant = default(VariantId))
        {
            IntPtr count;
            Native.Check(Native.tmt_claims(Handle, sense.Bits, item, variant.Bits, null, IntPtr.Zero, out count));
            var agents = new Agent[(int)count];
            Native.Check(Native.tmt_claims(Handle, sense.Bits, item, variant.Bits, agents, count, out count));
            return agents;
        }

        /// <summary>The agents that have a claim on a variant by itself, by rising key.</summary>
        public Agent[] Claims(VariantId variant) => Claims(default(SenseId), 0, variant);

        /// <summary>Reads the stage of an entry's current choice. False if that is no job, or is between stages.</summary>
        public bool TryGetStage(Agent agent, out Stage stage, EntryId entry = default(EntryId))
        {
            Native.Check(Native.tmt_stage(Handle, agent, entry.Bits, out stage));
            return stage.Count > 0;
        }

        /// <summary>Turns the dial, and advances every agent's clock and tanks.</summary>
        public void Advance(double seconds) => Native.Check(Native.tmt_advance(Handle, seconds));
        /// <summary>Advances one agent's clock and tanks, and leaves the dial alone.</summary>
        public void Advance(Agent agent, double seconds) => Native.Check(Native.tmt_advance_agent(Handle, agent, seconds));

        /// <summary>The seconds since midnight. Setting it wraps round the dial, and advances nothing.</summary>
        public double Time
        {
            get
            {
                double time, day;
                Native.Check(Native.tmt_get_dial(Handle, out time, out day));
                return time;
            }
            set { Native.Check(Native.tmt_set_time(Handle, value)); }
        }

        /// <summary>The whole days that have passed. Setting it advances nothing.</summary>
        public double Day
        {
            get
            {
                double time, day;
                Native.Check(Native.tmt_get_dial(Handle, out time, out day));
                return day;
            }
            set { Native.Check(Native.tmt_set_day(Handle, value)); }
        }

        /// <summary>Decides one of an agent's entries. Without a buffer, it allocates one.</summary>
        public Decision Decide(Agent agent, DecisionBuffer buffer = null, EntryId entry = default(EntryId))
        {
            IntPtr made;
            Native.Check(Native.tmt_decide(Handle, agent, entry.Bits, out made));
            return Read(buffer, made, 1)[0];
        }

        /// <summary>Decides an entry for every agent that has it, in no promised order. Without a buffer, it allocates one.</summary>
        public Slice<Decision> DecideAll(DecisionBuffer buffer = null, EntryId entry = default(EntryId))
        {
            IntPtr made, count;
            Native.Check(Native.tmt_decide_all(Handle, entry.Bits, out made, out count));
            return Read(buffer, made, (int)count);
        }

        /// <summary>Like <see cref="DecideAll"/>, for the first <paramref name="count"/> of these agents only.</summary>
        public Slice<Decision> DecideSome(Agent[] agents, int count, DecisionBuffer buffer = null, EntryId entry = default(EntryId))
        {
            IntPtr made, madeCount;
            Native.CheckCount(agents, count, nameof(agents));
            Native.Check(Native.tmt_decide_some(Handle, agents, (IntPtr)count, entry.Bits, out made, out madeCount));
            return Read(buffer, made, (int)madeCount);
        }

        /// <summary>
        /// Advances the world, leaving the agents' share of the step to at most this many parts, for a job each.
        /// The world refuses other calls until <see cref="Join"/>.
        /// </summary>
        public Slice<WorldPart> Split(int most, double seconds)
        {
            IntPtr count;
            if (most < 1) throw new ArgumentOutOfRangeException(nameof(most));
            if (partHandles.Length < most) partHandles = new IntPtr[most];
            Native.Check(Native.tmt_split(Handle, seconds, partHandles, (IntPtr)most, out count));
            if (parts.Length < (int)count) parts = new WorldPart[(int)count];
            for (int i = 0; i < (int)count; i++)
            {
                if (parts[i] == null) parts[i] = new WorldPart(this);
                parts[i].Lent = partHandles[i];
            }
            return new Slice<WorldPart>(parts, 0, (int)count);
        }

        /// <summary>Ends a split, once all of its jobs are done.</summary>
        public void Join()
        {
            foreach (WorldPart part in parts)
            {
                if (part != null) part.Lent = IntPtr.Zero;
            }
            Native.Check(Native.tmt_join(Handle));
        }

        /// <summary>
        /// An entry's current choice, to start its animation again after a load, and the seconds since it
        /// was first chosen. Its ticket is 0 if there is none.
        /// </summary>
        public Decision Current(Agent agent, out double age, DecisionBuffer buffer = null, EntryId entry = default(EntryId))
        {
            IntPtr made;
            Native.Check(Native.tmt_current(Handle, agent, entry.Bits, out made, out age));
            return Read(buffer, made, 1)[0];
        }

        /// <summary>Works out what an agent would choose now. It changes nothing.</summary>
        public Proposal Evaluate(Agent agent, EntryId entry = default(EntryId))
        {
            Native.ProposalHandle proposal;
            Native.Check(Native.tmt_evaluate(Handle, agent, entry.Bits, out proposal));
            return new Proposal(proposal);
        }

        /// <summary>Starts a decision that can be spread over frames, on a snapshot of the agent.</summary>
        public Search Search(Agent agent, EntryId entry = default(EntryId))
        {
            var search = new Search();
            Native.Check(Native.tmt_search_new(Handle, agent, entry.Bits, out search.Handle));
            return search;
        }

        /// <summary>Makes a proposal its agent's choice. It is refused if its program, current choice or targets are gone.</summary>
        public Decision Commit(Proposal proposal, DecisionBuffer buffer = null)
        {
            IntPtr made;
            Native.Check(Native.tmt_commit(Handle, Native.Given(proposal, nameof(proposal)).Handle, out made));
            return Read(buffer, made, 1)[0];
        }

        /// <summary>Says why the agent would choose what it would choose now. It changes nothing.</summary>
        public string Explain(Agent agent, EntryId entry = default(EntryId), Format format = Format.Text)
        {
            IntPtr text;
            Native.Check(Native.tmt_explain(Handle, agent, entry.Bits, format, out text));
            return Native.Take(text);
        }

        /// <summary>Reports that a choice has been carried out. A stale ticket is ignored, and gives false.</summary>
        public bool Finish(Agent agent, ulong ticket)
        {
            byte wasCurrent;
            Native.Check(Native.tmt_finish(Handle, agent, ticket, out wasCurrent));
            return wasCurrent != 0;
        }

        /// <summary>Reports that a choice couldn't be carried out. A stale ticket is ignored, and gives false.</summary>
        public bool Fail(Agent agent, ulong ticket)
        {
            byte wasCurrent;
            Native.Check(Native.tmt_fail(Handle, agent, ticket, out wasCurrent));
            return wasCurrent != 0;
        }

        /// <summary>Finishes whatever an entry has chosen. With no current choice, it only throws the dice.</summary>
        public void FinishIn(Agent agent, EntryId entry = default(EntryId)) => Native.Check(Native.tmt_finish_in(Handle, agent, entry.Bits));
        /// <summary>Fails whatever an entry has chosen. With no current choice, it only throws the dice.</summary>
        public void FailIn(Agent agent, EntryId entry = default(EntryId)) => Native.Check(Native.tmt_fail_in(Handle, agent, entry.Bits));

        /// <summary>The faults since this was last called. It allocates only if there are some.</summary>
        public Fault[] TakeFaults()
        {
            IntPtr at, count;
            Native.Check(Native.tmt_take_faults(Handle, out at, out count));
            Fault[] faults = count == IntPtr.Zero ? Array.Empty<Fault>() : new Fault[(int)count];
            for (int i = 0; i < faults.Length; i++, at += Marshal.SizeOf<Native.Fault>())
            {
                var fault = Marshal.PtrToStructure<Native.Fault>(at);
                FaultCause cause;
                Native.Check(Native.tmt_fault_cause(Handle, (IntPtr)i, out cause));
                faults[i] = new Fault { File = Native.Text(fault.File), Line = fault.Line, Column = fault.Column, Count = fault.Count, Cause = cause };
            }
            GC.KeepAlive(this);
            return faults;
        }

        /// <summary>Sets how many nodes one agent's decision may evaluate. The default is 100,000,000.</summary>
        public void SetWorkLimit(ulong nodes) => Native.Check(Native.tmt_set_work_limit(Handle, nodes));

        /// <summary>Makes each agent keep its latest events, for explanations to show. The default is 0.</summary>
        public void KeepEvents(int count)
        {
            if (count < 0) throw new ArgumentOutOfRangeException(nameof(count));
            Native.Check(Native.tmt_keep_events(Handle, (IntPtr)count));
        }

        /// <summary>Saves everything but the program, the work limit and how many events are kept.</summary>
        public string Save()
        {
            IntPtr text;
            Native.Check(Native.tmt_save(Handle, out text));
            return Native.Take(text);
        }

        /// <summary>Writes <see cref="Save"/> to a file, whole or not at all.</summary>
        public void SaveTo(string path) => Native.Check(Native.tmt_write_atomically(Native.Utf8(path, nameof(path)), Native.Utf8(Save(), "save")));

        /// <summary>Replaces the world's state with a save's, keeping the program.</summary>
        public void Load(string save) => Native.Check(Native.tmt_load(Handle, Native.Utf8(save, nameof(save))));

        /// <summary>
        /// What the latest <see cref="Load"/> or <see cref="LoadAgent"/> couldn't keep as it was saved, because the
        /// program has been edited since; null if all of it found its place.
        /// </summary>
        public string LoadReport(Format format = Format.Text)
        {
            IntPtr text;
            Native.Check(Native.tmt_load_report(Handle, format, out text));
            return Native.Take(text);
        }

        /// <summary>Saves one agent, as when its region is streamed out.</summary>
        public string SaveAgent(Agent agent)
        {
            IntPtr text;
            Native.Check(Native.tmt_save_agent(Handle, agent, out text));
            return Native.Take(text);
        }

        /// <summary>Adds a saved agent, under its own key and with its own dice.</summary>
        public Agent LoadAgent(string save)
        {
            Agent agent;
            Native.Check(Native.tmt_load_agent(Handle, Native.Utf8(save, nameof(save)), out agent));
            return agent;
        }

        ulong Find(uint kind, string name)
        {
            ulong bits;
            Native.Check(Native.tmt_handle(Handle, kind, Native.Utf8(name, nameof(name)), out bits));
            return bits;
        }

        string Name(ulong bits)
        {
            IntPtr text;
            Native.Check(Native.tmt_name(Handle, bits, out text));
            return Native.Take(text);
        }

        internal Slice<Decision> Read(DecisionBuffer buffer, IntPtr first, int count)
        {
            Slice<Decision> read = (buffer ?? new DecisionBuffer()).Read(first, count);
            // The memory is the world's, so the collector must not free it meanwhile.
            GC.KeepAlive(this);
            return read;
        }
    }

    /// <summary>
    /// Some of a world's agents, for one job to take through a frame. It takes its step before it first decides.
    /// Its bulk calls take the whole crowd's arrays, and read its own agents' values.
    /// </summary>
    public sealed class WorldPart
    {
        internal IntPtr Lent;
        readonly World world;
        readonly BulkArguments bulk = new BulkArguments();

        internal WorldPart(World world) { this.world = world; }

        IntPtr Handle
        {
            get
            {
                if (Lent == IntPtr.Zero || world.Handle.IsClosed) throw new ObjectDisposedException(nameof(WorldPart), "Its split has ended.");
                return Lent;
            }
        }

        /// <summary>Writes as many of its agents as fit in the array, and says how many it has.</summary>
        public int GetAgents(Agent[] agents)
        {
            IntPtr count;
            Check(Native.tmt_part_agents(Handle, agents, Native.Length(agents, nameof(agents)), out count));
            return (int)count;
        }

        /// <summary>Sets an input, trait, tank or memory of one of its agents.</summary>
        public void Set(Agent agent, VarId name, Value value) => Check(Native.tmt_part_set(Handle, agent, name.Bits, value));
        /// <summary>Reports an event to one of its agents.</summary>
        public void Emit(Agent agent, EventId name, double amount = 100) => Check(Native.tmt_part_emit(Handle, agent, name.Bits, amount));
        /// <summary><see cref="World.EmitBy"/>, for one of its agents.</summary>
        public void EmitBy(Agent agent, EventId name, ulong source, double amount = 100) => Check(Native.tmt_part_emit_by(Handle, agent, name.Bits, amount, source));
        /// <summary><see cref="World.SetLevel"/>, for one of its agents.</summary>
        public void SetLevel(Agent agent, VarId tank, ulong item, double level) => Check(Native.tmt_part_set_level(Handle, agent, tank.Bits, item, level));

        /// <summary><see cref="World.GetLevel"/>, for one of its agents.</summary>
        public double GetLevel(Agent agent, VarId tank, ulong item)
        {
            double level;
            Check(Native.tmt_part_get_level(Handle, agent, tank.Bits, item, out level));
            return level;
        }

        /// <summary>See <see cref="World.SetColumns"/>.</summary>
        public void SetColumns(VarId[] names, Column[] values, List<SkippedAgent> skipped = null)
        {
            using (bulk.Begin(skipped))
            {
                IntPtr count = bulk.Pin(names, values);
                bulk.Check(Native.tmt_part_set_columns(Handle, bulk.Columns, bulk.Width, count, bulk.Skipped, bulk.SkippedCount), world);
            }
        }

        /// <summary>See <see cref="World.See"/>.</summary>
        public void See(Agent agent, SenseId sense, ulong[] ids, int count, FieldId[] fields, Column[] values)
        {
            using (bulk.Begin())
            {
                bulk.Pin(ids, count, fields, values);
                bulk.Check(Native.tmt_part_see(Handle, agent, sense.Bits, ids, (IntPtr)count, bulk.Columns, bulk.Width), world);
            }
        }

        /// <summary>See <see cref="World.SeeAll"/>.</summary>
        public void SeeAll(SenseId sense, ItemSpan[] spans, ulong[] ids, int count, FieldId[] fields, Column[] values, List<SkippedAgent> skipped = null)
        {
            using (bulk.Begin(skipped))
            {
                bulk.Pin(ids, count, fields, values);
                bulk.Check(Native.tmt_part_see_all(
                    Handle, sense.Bits, spans, Native.Length(spans, nameof(spans)), ids, (IntPtr)count,
                    bulk.Columns, bulk.Width, bulk.Skipped, bulk.SkippedCount), world);
            }
        }

        /// <summary>See <see cref="World.DecideAll"/>. Each job needs a buffer of its own.</summary>
        public Slice<Decision> DecideAll(DecisionBuffer buffer = null, EntryId entry = default(EntryId))
        {
            IntPtr made, count;
            Check(Native.tmt_part_decide_all(Handle, entry.Bits, out made, out count));
            return world.Read(buffer, made, (int)count);
        }

        /// <summary>See <see cref="World.DecideSome"/>.</summary>
        public Slice<Decision> DecideSome(Agent[] agents, int count, DecisionBuffer buffer = null, EntryId entry = default(EntryId))
        {
            IntPtr made, madeCount;
            Native.CheckCount(agents, count, nameof(agents));
            Check(Native.tmt_part_decide_some(Handle, agents, (IntPtr)count, entry.Bits, out made, out madeCount));
            return world.Read(buffer, made, (int)madeCount);
        }

        /// <summary>See <see cref="World.Finish"/>.</summary>
        public bool Finish(Agent agent, ulong ticket)
        {
            byte wasCurrent;
            Check(Native.tmt_part_finish(Handle, agent, ticket, out wasCurrent));
            return wasCurrent != 0;
        }

        /// <summary>See <see cref="World.Fail"/>.</summary>
        public bool Fail(Agent agent, ulong ticket)
        {
            byte wasCurrent;
            Check(Native.tmt_part_fail(Handle, agent, ticket, out wasCurrent));
            return wasCurrent != 0;
        }

        // The part is the world's memory, so the collector must not free that during a call.
        void Check(Status status)
        {
            GC.KeepAlive(world);
            Native.Check(status);
        }
    }

    /// <summary>What an agent would choose. Nothing has changed until it is committed.</summary>
    public sealed class Proposal : IDisposable
    {
        internal readonly Native.ProposalHandle Handle;

        internal Proposal(Native.ProposalHandle handle)
        {
            IntPtr first, count;
            double score;
            Handle = handle;
            Native.Check(Native.tmt_proposal_steps(handle, out first, out count, out score));
            Steps = new DecisionBuffer().ReadSteps(first, (int)count);
            Score = score;
        }

        /// <summary>What the agent would do.</summary>
        public Slice<Step> Steps { get; }
        /// <summary>The score of that choice.</summary>
        public double Score { get; }
        /// <inheritdoc/>
        public void Dispose() => Handle.Dispose();
    }

    /// <summary>A decision that is made a slice at a time. The world goes on meanwhile.</summary>
    public sealed class Search : IDisposable
    {
        internal Native.SearchHandle Handle;

        internal Search() { }

        /// <summary>From 0 to 1, as of the latest <see cref="Run"/>.</summary>
        public double Progress { get; private set; }

        /// <summary>Examines at most this many more candidates, and says whether the search is done.</summary>
        public bool Run(ulong candidates)
        {
            double progress;
            Native.Check(Native.tmt_search_run(Handle, candidates, out progress));
            Progress = progress;
            return progress >= 1;
        }

        /// <summary>The choice among the candidates examined so far. Once the search is done, it is final.</summary>
        public Proposal Best()
        {
            Native.ProposalHandle proposal;
            Native.Check(Native.tmt_search_best(Handle, out proposal));
            return new Proposal(proposal);
        }

        /// <summary>Explains the choice that the whole search makes, however far it has got.</summary>
        public string Explain(Format format = Format.Text)
        {
            IntPtr text;
            Native.Check(Native.tmt_search_explain(Handle, format, out text));
            return Native.Take(text);
        }

        /// <inheritdoc/>
        public void Dispose() => Handle.Dispose();
    }

    // temperament.h, in C#. IntPtr stands for size_t, and byte for bool.
    static class Native
    {
#if (UNITY_IOS || UNITY_TVOS || UNITY_VISIONOS || UNITY_WEBGL) && !UNITY_EDITOR
        internal const string Library = "__Internal";
#else
        internal const string Library = "temperament_capi";
#endif
        const CallingConvention Cdecl = CallingConvention.Cdecl;
        const uint ApiLevel = 2;
        internal const ValueKind NumberF32 = (ValueKind)6, PointF32 = (ValueKind)7;
        static readonly UTF8Encoding Strict = new UTF8Encoding(false, true);

        internal static void Check(Status status)
        {
            if (status != Status.Ok) throw new TemperamentException(status, Text(tmt_last_error()));
        }

        internal static void CheckLevel()
        {
            if (tmt_api_level() < ApiLevel) throw new NotSupportedException($"The {Library} library is older than Temperament.cs.");
        }

        internal static T Given<T>(T argument, string name) where T : class
        {
            if (argument == null) throw new ArgumentNullException(name);
            return argument;
        }

        internal static IntPtr Length(Array array, string name) => (IntPtr)Given(array, name).Length;

        internal static void CheckCount(Array array, int count, string name)
        {
            if ((uint)count > (uint)Given(array, name).Length)
                throw new ArgumentException($"An array of {array.Length} can't give {count} values.", name);
        }

        internal static byte[] Utf8(string text, string name)
        {
            if (Given(text, name).IndexOf('\0') >= 0) throw new ArgumentException("The text has a zero character.", name);
            var bytes = new byte[Strict.GetByteCount(text) + 1];
            Strict.GetBytes(text, 0, text.Length, bytes, 0);
            return bytes;
        }

        internal static string Text(IntPtr text)
        {
            if (text == IntPtr.Zero) return null;
            int length = 0;
            while (Marshal.ReadByte(text, length) != 0) length++;
            var bytes = new byte[length];
            Marshal.Copy(text, bytes, 0, length);
            return Strict.GetString(bytes);
        }

        internal static string Take(IntPtr text)
        {
            try { return Text(text); }
            finally { tmt_text_free(text); }
        }

        internal abstract class Owned : SafeHandle
        {
            protected Owned() : base(IntPtr.Zero, true) { }
            public override bool IsInvalid => handle == IntPtr.Zero;
        }

        internal sealed class ProgramHandle : Owned
        {
            public ProgramHandle() { }
            protected override bool ReleaseHandle() { tmt_program_free(handle); return true; }
        }

        internal sealed class SourceHandle : Owned
        {
            public SourceHandle() { }
            protected override bool ReleaseHandle() { tmt_source_free(handle); return true; }
        }

        internal sealed class RecorderHandle : Owned
        {
            public RecorderHandle() { }
            protected override bool ReleaseHandle() { tmt_recorder_free(handle); return true; }
        }

        internal sealed class WorldHandle : Owned
        {
            public WorldHandle() { }
            protected override bool ReleaseHandle() { tmt_world_free(handle); return true; }
        }

        internal sealed class ProposalHandle : Owned
        {
            public ProposalHandle() { }
            protected override bool ReleaseHandle() { tmt_proposal_free(handle); return true; }
        }

        internal sealed class SearchHandle : Owned
        {
            public SearchHandle() { }
            protected override bool ReleaseHandle() { tmt_search_free(handle); return true; }
        }

        [StructLayout(LayoutKind.Sequential)]
        internal struct File { public IntPtr Path, Bytes, Length; }

        [StructLayout(LayoutKind.Sequential)]
        internal struct Fault { public IntPtr File; public int Line, Column; public ulong Count; }

        [StructLayout(LayoutKind.Sequential)]
        internal struct Column { public ulong Handle; public IntPtr Values, Stride; public ValueKind Type; }

        [StructLayout(LayoutKind.Sequential)]
        internal struct Skipped { public Agent Agent; public IntPtr Error; public Status Status; }

        [StructLayout(LayoutKind.Sequential)]
        internal struct Step { public ulong Action; public IntPtr Args, ArgCount; }

        [StructLayout(LayoutKind.Sequential)]
        internal struct Decision
        {
            public Agent Agent;
            public ulong Action, Ticket;
            public double Score;
            public IntPtr Steps, StepCount, Ended, EndedCount, Error;
            public byte Changed;
        }

        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern uint tmt_api_level();
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern IntPtr tmt_last_error();
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern void tmt_text_free(IntPtr text);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_program_compile(byte[] root, File[] files, IntPtr count, out ProgramHandle program);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_program_from_ron(byte[] ron, out ProgramHandle program);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern void tmt_program_free(IntPtr program);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_source_load(byte[] path, out SourceHandle source);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_source_watch(byte[] path, out SourceHandle source);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_source_poll(byte[] path, double seconds, out SourceHandle source);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_source_program(SourceHandle source, out ProgramHandle program);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_source_apply(SourceHandle source, WorldHandle world, Format format, out byte loaded, out IntPtr report);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_source_reload(SourceHandle source, WorldHandle world, Format format, out byte loaded, out IntPtr report);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern void tmt_source_free(IntPtr source);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_source_set_contract(SourceHandle source, byte[] contract);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_source_inspect(SourceHandle source, byte readOnly);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_inspector_paused(SourceHandle source, out byte paused);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_inspector_name(SourceHandle source, ulong key, byte[] name);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_inspector_select(SourceHandle source, ulong key);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_recorder_to_file(WorldHandle world, byte[] path, out RecorderHandle recorder);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_recorder_buffered(WorldHandle world, IntPtr bytes, out RecorderHandle recorder);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_recorder_record(RecorderHandle recorder, WorldHandle world);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_recorder_save(RecorderHandle recorder, WorldHandle world, byte[] path);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern void tmt_recorder_free(IntPtr recorder);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_world_new(ProgramHandle program, ulong seed, out WorldHandle world);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_world_clone(WorldHandle world, out WorldHandle copy);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_world_reload(WorldHandle world, ProgramHandle program, Format format, out IntPtr report);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern void tmt_world_free(IntPtr world);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_spawn(WorldHandle world, byte[] archetype, ulong key, out Agent agent);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_spawn_with(WorldHandle world, byte[] archetype, ulong key, VarId[] names, Value[] values, IntPtr count, out Agent agent);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_despawn(WorldHandle world, Agent agent);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_agent(WorldHandle world, ulong key, out Agent agent);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_agents(WorldHandle world, [In, Out] Agent[] agents, IntPtr capacity, out IntPtr count);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_archetype(WorldHandle world, Agent agent, out IntPtr name);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_advance(WorldHandle world, double seconds);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_advance_agent(WorldHandle world, Agent agent, double seconds);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_get_dial(WorldHandle world, out double time, out double day);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_set_time(WorldHandle world, double seconds);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_set_day(WorldHandle world, double day);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_set_work_limit(WorldHandle world, ulong nodes);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_keep_events(WorldHandle world, IntPtr count);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_take_faults(WorldHandle world, out IntPtr faults, out IntPtr count);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_handle(WorldHandle world, uint kind, byte[] name, out ulong handle);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_field(WorldHandle world, ulong sense, byte[] name, out ulong field);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_name(WorldHandle world, ulong handle, out IntPtr name);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_set(WorldHandle world, Agent agent, ulong name, Value value);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_get(WorldHandle world, Agent agent, ulong name, out Value value);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_set_world(WorldHandle world, ulong name, Value value);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_get_world(WorldHandle world, ulong name, out Value value);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_emit(WorldHandle world, Agent agent, ulong name, double amount);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_pack_circles(Point center, double reach, double bodyRadius, [In, Out] Point[] spots, IntPtr capacity, out IntPtr count);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_set_column(WorldHandle world, Column column, IntPtr count);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_set_columns(WorldHandle world, Column[] columns, IntPtr columnCount, IntPtr count, [In, Out] IntPtr[] skipped, [In, Out] IntPtr[] skippedCount);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_see(WorldHandle world, Agent agent, ulong sense, ulong[] ids, IntPtr count, Column[] columns, IntPtr columnCount);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_see_all(WorldHandle world, ulong sense, ItemSpan[] spans, IntPtr spanCount, ulong[] ids, IntPtr count, Column[] columns, IntPtr columnCount, [In, Out] IntPtr[] skipped, [In, Out] IntPtr[] skippedCount);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_decide(WorldHandle world, Agent agent, ulong entry, out IntPtr decision);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_decide_all(WorldHandle world, ulong entry, out IntPtr decisions, out IntPtr count);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_decide_some(WorldHandle world, Agent[] agents, IntPtr agentCount, ulong entry, out IntPtr decisions, out IntPtr count);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_current(WorldHandle world, Agent agent, ulong entry, out IntPtr decision, out double age);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_explain(WorldHandle world, Agent agent, ulong entry, Format format, out IntPtr explanation);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_finish(WorldHandle world, Agent agent, ulong ticket, out byte wasCurrent);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_fail(WorldHandle world, Agent agent, ulong ticket, out byte wasCurrent);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_finish_in(WorldHandle world, Agent agent, ulong entry);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_fail_in(WorldHandle world, Agent agent, ulong entry);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern Status tmt_stage(WorldHandle world, Agent agent, ulong entry, out Stage stage);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern Status tmt_emit_by(WorldHandle world, Agent agent, ulong name, double amount, ulong source);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern Status tmt_get_level(WorldHandle world, Agent agent, ulong name, ulong item, out double level);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern Status tmt_set_level(WorldHandle world, Agent agent, ulong name, ulong item, double level);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern Status tmt_forget(WorldHandle world, ulong sense, ulong item);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern Status tmt_claims(WorldHandle world, ulong sense, ulong item, ulong variant, [In, Out] Agent[] agents, IntPtr capacity, out IntPtr count);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern Status tmt_fault_cause(WorldHandle world, IntPtr index, out FaultCause cause);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern Status tmt_part_emit_by(IntPtr part, Agent agent, ulong name, double amount, ulong source);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern Status tmt_part_get_level(IntPtr part, Agent agent, ulong name, ulong item, out double level);
        [DllImport(Library, CallingConvention = Cdecl)] internal static extern Status tmt_part_set_level(IntPtr part, Agent agent, ulong name, ulong item, double level);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_split(WorldHandle world, double seconds, [In, Out] IntPtr[] parts, IntPtr capacity, out IntPtr count);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_join(WorldHandle world);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_part_agents(IntPtr part, [In, Out] Agent[] agents, IntPtr capacity, out IntPtr count);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_part_set(IntPtr part, Agent agent, ulong name, Value value);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_part_emit(IntPtr part, Agent agent, ulong name, double amount);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_part_set_columns(IntPtr part, Column[] columns, IntPtr columnCount, IntPtr count, [In, Out] IntPtr[] skipped, [In, Out] IntPtr[] skippedCount);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_part_see(IntPtr part, Agent agent, ulong sense, ulong[] ids, IntPtr count, Column[] columns, IntPtr columnCount);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_part_see_all(IntPtr part, ulong sense, ItemSpan[] spans, IntPtr spanCount, ulong[] ids, IntPtr count, Column[] columns, IntPtr columnCount, [In, Out] IntPtr[] skipped, [In, Out] IntPtr[] skippedCount);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_part_decide_all(IntPtr part, ulong entry, out IntPtr decisions, out IntPtr count);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_part_decide_some(IntPtr part, Agent[] agents, IntPtr agentCount, ulong entry, out IntPtr decisions, out IntPtr count);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_part_finish(IntPtr part, Agent agent, ulong ticket, out byte wasCurrent);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_part_fail(IntPtr part, Agent agent, ulong ticket, out byte wasCurrent);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_evaluate(WorldHandle world, Agent agent, ulong entry, out ProposalHandle proposal);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_proposal_steps(ProposalHandle proposal, out IntPtr steps, out IntPtr count, out double score);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_commit(WorldHandle world, ProposalHandle proposal, out IntPtr decision);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern void tmt_proposal_free(IntPtr proposal);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_search_new(WorldHandle world, Agent agent, ulong entry, out SearchHandle search);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_search_run(SearchHandle search, ulong candidates, out double progress);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_search_best(SearchHandle search, out ProposalHandle proposal);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_search_explain(SearchHandle search, Format format, out IntPtr explanation);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern void tmt_search_free(IntPtr search);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_save(WorldHandle world, out IntPtr save);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_load(WorldHandle world, byte[] save);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_save_agent(WorldHandle world, Agent agent, out IntPtr save);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_load_agent(WorldHandle world, byte[] save, out Agent agent);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_load_report(WorldHandle world, Format format, out IntPtr report);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status tmt_write_atomically(byte[] path, byte[] content);
    }
}
