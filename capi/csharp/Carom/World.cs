using System;
using System.Text;
using static Carom.Native;

namespace Carom
{
    /// <summary>
    /// A match. Stepping, reading, editing and copying make no garbage. A seat is 0 or 1, and a
    /// refused call throws a <see cref="CaromException"/>. Use it from one thread at a time.
    /// </summary>
    public sealed class World : IDisposable
    {
        /// <summary>Steps in one second of play.</summary>
        public const int TicksPerSecond = 60;

        static readonly Lister<BulletEvent> ListEvents = carom_world_events;
        static readonly Lister<Bullet> ListBullets = carom_world_bullets;

        internal readonly Handle Handle;
        Bullet[] bullets;
        BulletEvent[] events;

        /// <summary>Starts a match.</summary>
        public World(Rules rules) : this(Start(rules)) { }

        World(IntPtr pointer)
        {
            Handle = new Handle(pointer, carom_world_free);
            using (Rules rules = CopyRules()) bullets = new Bullet[rules.Sizes.MaxBullets];
            // It grows if a tick ever has more events than this, which takes very fast bullets.
            events = new BulletEvent[2 * bullets.Length];
        }

        static IntPtr Start(Rules rules)
        {
            Check(carom_world_new(rules.Handle, out IntPtr pointer));
            return pointer;
        }

        /// <summary>Libraries with the same version give the same bits for the same inputs.</summary>
        public static uint SimVersion => carom_sim_version();

        /// <summary>Runs one tick with seat 0's input and seat 1's.</summary>
        public void Step(TickInput zero, TickInput one) => Check(carom_world_step(Handle, ref zero, ref one));

        /// <summary>The events of the latest step, in a buffer that the next call reuses.</summary>
        public ReadOnlySpan<BulletEvent> Events() => List(ListEvents, Handle, ref events);

        /// <summary>The live bullets, in a buffer that the next call reuses. Follow one by its id.</summary>
        public ReadOnlySpan<Bullet> Bullets() => List(ListBullets, Handle, ref bullets);

        /// <summary>The tick, the ships and the outcome.</summary>
        public State State
        {
            get
            {
                Check(carom_world_state(Handle, out State state));
                return state;
            }
        }

        /// <summary>A hash of the rules and the state that is the same on every machine.</summary>
        public ulong Checksum()
        {
            Check(carom_world_checksum(Handle, out ulong checksum));
            return checksum;
        }

        /// <summary>The rules that it plays by, for the caller to dispose of.</summary>
        public Rules CopyRules()
        {
            Check(carom_world_rules(Handle, out IntPtr pointer));
            return new Rules(pointer);
        }

        /// <summary>Saves or restores: becomes equal to <paramref name="other"/>, with no events.</summary>
        public void CopyFrom(World other) => Check(carom_world_copy(Handle, other.Handle));

        /// <summary>The world and its rules as text, for a file or another machine.</summary>
        public string ToJson()
        {
            byte[] buffer = Array.Empty<byte>();
            int length = List<byte>(carom_world_to_json, Handle, ref buffer).Length;
            return Encoding.UTF8.GetString(buffer, 0, length - 1);
        }

        /// <summary>Validates and loads what <see cref="ToJson"/> wrote.</summary>
        public static World FromJson(string text)
        {
            Check(carom_world_from_json(Terminated(text), out IntPtr pointer));
            return new World(pointer);
        }

        /// <summary>Puts a ship at a place, unless it would overlap a wall.</summary>
        public void PlaceShip(int seat, Vec2 at) => Check(carom_world_place_ship(Handle, Seat(seat), at));

        /// <summary>Puts a ship at a place, or else just outside whatever is in the way, and says where.</summary>
        public Vec2 PlaceShipNear(int seat, Vec2 at)
        {
            Check(carom_world_place_ship_near(Handle, Seat(seat), at, out Vec2 place));
            return place;
        }

        /// <summary>Points a ship along a direction of any length but zero.</summary>
        public void FaceShip(int seat, Vec2 direction) => Check(carom_world_face_ship(Handle, Seat(seat), direction));

        /// <summary>Sets a ship's health, up to 10,000. The next step judges it.</summary>
        public void SetHealth(int seat, ushort health) => Check(carom_world_set_health(Handle, Seat(seat), health));

        /// <summary>Sets how far a ship moves in a tick, from 0 to twice <see cref="Vec2.One"/>.</summary>
        public void SetSpeed(int seat, int speed) => Check(carom_world_set_speed(Handle, Seat(seat), speed));

        /// <summary>Sets a ship's ticks from one shot to the next.</summary>
        public void SetCooldown(int seat, ushort ticks) => Check(carom_world_set_cooldown(Handle, Seat(seat), ticks));

        /// <summary>The shot that the rules give a seat along a direction. Zero means the way it faces.</summary>
        public Shot ShotAlong(int seat, Vec2 direction)
        {
            Check(carom_world_shot(Handle, Seat(seat), direction, out Shot shot));
            return shot;
        }

        /// <summary>Adds a bullet, whatever the cooldown. The next step reports and flies it.</summary>
        public BulletId Launch(int seat, Shot shot)
        {
            Check(carom_world_launch(Handle, Seat(seat), ref shot, out BulletId id));
            return id;
        }

        /// <inheritdoc/>
        public void Dispose() => Handle.Dispose();
    }
}
