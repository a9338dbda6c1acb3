// The structs of carom.h, field for field. All are blittable, and none shares a name with UnityEngine's.
using System;

namespace Carom
{
    /// <summary>A point or a displacement in fixed point. X points right and Y up.</summary>
    public struct Vec2
    {
        /// <summary>One arena unit.</summary>
        public const int One = 1 << 20;
        /// <summary>Rightward, with <see cref="One"/> to a unit.</summary>
        public int RawX;
        /// <summary>Upward, with <see cref="One"/> to a unit.</summary>
        public int RawY;

        /// <summary>The nearest vector to a pair in arena units.</summary>
        public Vec2(float x, float y)
        {
            RawX = checked((int)Math.Round((double)x * One));
            RawY = checked((int)Math.Round((double)y * One));
        }

        /// <summary>Rightward, in arena units, for drawing.</summary>
        public float X => RawX / (float)One;
        /// <summary>Upward, in arena units, for drawing.</summary>
        public float Y => RawY / (float)One;
    }

    /// <summary>One seat's controls for one tick, in arena coordinates.</summary>
    public struct TickInput
    {
        /// <summary>Moves and turns the ship rightward: from -120 to 120, where 120 means 1.</summary>
        public sbyte StickX;
        /// <summary>The same, upward.</summary>
        public sbyte StickY;
        /// <summary>The direction of a shot, rightward. An aim of zero means the way the ship faces.</summary>
        public sbyte AimX;
        /// <summary>The same, upward.</summary>
        public sbyte AimY;
        /// <summary>Not 0 while the trigger is held.</summary>
        public byte Fire;

        /// <summary>Rounds a stick and an aim whose parts run from -1 to 1.</summary>
        public static TickInput FromFloats(float stickX, float stickY, bool fire, float aimX = 0, float aimY = 0)
        {
            Native.Check(Native.carom_input_from_floats(stickX, stickY, aimX, aimY, (byte)(fire ? 1 : 0), out TickInput input));
            return input;
        }
    }

    /// <summary>The sizes in some rules.</summary>
    public struct Sizes
    {
        /// <summary>The top right corner of the arena, whose centre is the origin.</summary>
        public Vec2 HalfArena;
        /// <summary>The radius of both ships, with <see cref="Vec2.One"/> to a unit.</summary>
        public int ShipRadius;
        /// <summary>The radius of every bullet, likewise.</summary>
        public int BulletRadius;
        /// <summary>The most bullets that can be live, over both seats.</summary>
        public uint MaxBullets;
        /// <summary>A new ship's health.</summary>
        public ushort Health;
    }

    /// <summary>A box whose sides follow the axes.</summary>
    public struct Wall
    {
        /// <summary>The bottom left corner.</summary>
        public Vec2 Min;
        /// <summary>The top right corner.</summary>
        public Vec2 Max;
    }

    /// <summary>One seat's ship.</summary>
    public struct Ship
    {
        /// <summary>The centre.</summary>
        public Vec2 At;
        /// <summary>The unit vector along which it points.</summary>
        public Vec2 Facing;
        /// <summary>How far it moves in a tick at full stick, with <see cref="Vec2.One"/> to a unit.</summary>
        public int Speed;
        /// <summary>Health by this world's own count of hits.</summary>
        public ushort Health;
        /// <summary>Ticks from one shot to the next.</summary>
        public ushort Cooldown;
        /// <summary>Steps that must pass before it can fire again.</summary>
        public ushort Reload;
    }

    /// <summary>Names a bullet, the same on every machine. As a dictionary key it makes no garbage.</summary>
    public struct BulletId : IEquatable<BulletId>
    {
        /// <summary>How many ticks had run when it was fired.</summary>
        public uint Fired;
        /// <summary>How many bullets its seat had already launched in that tick.</summary>
        public ushort Index;
        /// <summary>Whose it is.</summary>
        public byte Seat;

        /// <inheritdoc/>
        public bool Equals(BulletId other) => Fired == other.Fired && Index == other.Index && Seat == other.Seat;
        /// <inheritdoc/>
        public override bool Equals(object obj) => obj is BulletId other && Equals(other);
        /// <inheritdoc/>
        public override int GetHashCode() => unchecked((int)Fired << 1 ^ Index << 20 ^ Seat);
    }

    /// <summary>A live bullet.</summary>
    public struct Bullet
    {
        /// <summary>Its name.</summary>
        public BulletId Id;
        /// <summary>The centre.</summary>
        public Vec2 At;
        /// <summary>How far it flies in a tick.</summary>
        public Vec2 Velocity;
        /// <summary>Health that it takes.</summary>
        public ushort Damage;
        /// <summary>Bounces so far.</summary>
        public byte Bounces;
        /// <summary>Wall contacts that it will still survive.</summary>
        public byte BouncesLeft;
    }

    /// <summary>A bullet to launch. <see cref="World.ShotAlong"/> gives an ordinary one to start from.</summary>
    public struct Shot
    {
        /// <summary>Where it starts, clear of every wall.</summary>
        public Vec2 At;
        /// <summary>How far it flies in a tick: at most 2 units.</summary>
        public Vec2 Velocity;
        /// <summary>Health that it takes, up to 10,000.</summary>
        public ushort Damage;
        /// <summary>Wall contacts that it survives.</summary>
        public byte Bounces;
    }

    /// <summary>What happened to a bullet.</summary>
    public enum EventKind : byte
    {
        /// <summary>It began its flight.</summary>
        Fire,
        /// <summary>It rebounded from a wall.</summary>
        Bounce,
        /// <summary>It met a wall with no bounce left, and ended.</summary>
        Expire,
        /// <summary>It struck its owner's rival, and ended.</summary>
        Hit,
    }

    /// <summary>Something that happened in a step. Fields that do not belong to its kind are 0.</summary>
    public struct BulletEvent
    {
        /// <summary>The world's tick after that step.</summary>
        public uint Tick;
        /// <summary>The bullet.</summary>
        public BulletId Bullet;
        /// <summary>Where the bullet's centre was.</summary>
        public Vec2 At;
        /// <summary>For a bounce, the new velocity.</summary>
        public Vec2 Velocity;
        /// <summary>For a hit, the damage.</summary>
        public ushort Damage;
        /// <summary>For a bounce, which of this bullet's it was, from 1.</summary>
        public byte Bounces;
        /// <summary>What happened.</summary>
        public EventKind Kind;
    }

    /// <summary>What decided a match.</summary>
    public enum Decision : byte
    {
        /// <summary>Nothing yet.</summary>
        Undecided,
        /// <summary>A ship's health reached 0.</summary>
        Knockout,
        /// <summary>The time limit was reached.</summary>
        Time,
    }

    /// <summary>How a match ended, if it has.</summary>
    public struct Outcome
    {
        /// <summary>The tick after the deciding step, or 0.</summary>
        public uint Tick;
        /// <summary>What decided it.</summary>
        public Decision Decision;
        /// <summary>The winner's seat, or -1 for a draw or an undecided match.</summary>
        public sbyte Winner;
    }

    /// <summary>Everything about a world but its bullets.</summary>
    public struct State
    {
        /// <summary>How many ticks have run.</summary>
        public uint Tick;
        /// <summary>Seat 0's ship.</summary>
        public Ship Ship0;
        /// <summary>Seat 1's ship.</summary>
        public Ship Ship1;
        /// <summary>The first outcome that was reached. Play may go on after it.</summary>
        public Outcome Outcome;
    }

    /// <summary>What both sides agree on.</summary>
    public struct Score
    {
        /// <summary>Seat 0's health after every agreed hit.</summary>
        public ushort Health0;
        /// <summary>Seat 1's.</summary>
        public ushort Health1;
        /// <summary>How many hits that counts.</summary>
        public uint Agreed;
        /// <summary>How many claims the other side can no longer match.</summary>
        public uint Disputed;
        /// <summary>The outcome, once no claim that is still to come can change it.</summary>
        public Outcome Outcome;
    }

    /// <summary>How well a bot plays.</summary>
    public enum Level : byte
    {
        /// <summary>Weakly.</summary>
        Easy,
        /// <summary>A fair match.</summary>
        Normal,
        /// <summary>As well as it can.</summary>
        Hard,
    }
}
