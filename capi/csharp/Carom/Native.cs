using System;
using System.Runtime.InteropServices;

namespace Carom
{
    /// <summary>Why a call failed.</summary>
    public enum Status
    {
        /// <summary>It did not.</summary>
        Ok,
        /// <summary>A pointer was null.</summary>
        NullPointer,
        /// <summary>A seat or a level was out of range.</summary>
        BadArgument,
        /// <summary>A buffer could not hold all the items.</summary>
        ShortBuffer,
        /// <summary>The text of some rules or of a stored world is not valid.</summary>
        BadText,
        /// <summary>An edit or a claim would break a rule or a limit.</summary>
        Refused,
        /// <summary>A bug in Carom. Dispose of the objects that the call was given.</summary>
        Panic,
    }

    /// <summary>A call that the library refused. It changed nothing.</summary>
    public sealed class CaromException : Exception
    {
        internal CaromException(Status status, string message) : base(message) { Status = status; }

        /// <summary>The kind of failure.</summary>
        public Status Status { get; }
    }

    /// <summary>Owns one of the library's objects, so that none is freed twice or while in use.</summary>
    internal sealed class Handle : SafeHandle
    {
        readonly Action<IntPtr> free;

        public Handle(IntPtr pointer, Action<IntPtr> free) : base(IntPtr.Zero, true)
        {
            this.free = free;
            SetHandle(pointer);
        }

        public override bool IsInvalid => handle == IntPtr.Zero;

        protected override bool ReleaseHandle()
        {
            free(handle);
            return true;
        }
    }

    /// <summary>The functions of carom.h.</summary>
    internal static class Native
    {
#if (UNITY_IOS || UNITY_WEBGL) && !UNITY_EDITOR
        const string Library = "__Internal";
#else
        const string Library = "carom_capi";
#endif
        const CallingConvention C = CallingConvention.Cdecl;

        public static void Check(Status status)
        {
            if (status != Status.Ok) throw new CaromException(status, Marshal.PtrToStringUTF8(carom_last_error()));
        }

        public static byte[] Terminated(string text)
        {
            if (text == null) throw new ArgumentNullException(nameof(text));
            if (text.IndexOf('\0') >= 0) throw new CaromException(Status.BadText, "the text holds a NUL character");
            return System.Text.Encoding.UTF8.GetBytes(text + "\0");
        }

        public delegate Status Lister<T>(Handle owner, T[] buffer, UIntPtr capacity, out UIntPtr count);

        /// <summary>Fills the buffer, which is replaced only if it is too short.</summary>
        public static ReadOnlySpan<T> List<T>(Lister<T> list, Handle owner, ref T[] buffer)
        {
            Status status = list(owner, buffer, (UIntPtr)buffer.Length, out UIntPtr count);
            if (status == Status.ShortBuffer)
            {
                buffer = new T[Math.Max((int)count, 2 * buffer.Length)];
                status = list(owner, buffer, (UIntPtr)buffer.Length, out count);
            }
            Check(status);
            return new ReadOnlySpan<T>(buffer, 0, (int)count);
        }

        /// <summary>A seat that is out of range stays so as a byte, for the library to refuse.</summary>
        public static byte Seat(int seat) => (byte)Math.Min((uint)seat, 2u);

        [DllImport(Library, CallingConvention = C)] public static extern IntPtr carom_last_error();
        [DllImport(Library, CallingConvention = C)] public static extern uint carom_sim_version();
        [DllImport(Library, CallingConvention = C)] public static extern Status carom_input_from_floats(float stickX, float stickY, float aimX, float aimY, byte fire, out TickInput input);

        [DllImport(Library, CallingConvention = C)] public static extern Status carom_rules_from_toml(byte[] text, out IntPtr rules);
        [DllImport(Library, CallingConvention = C)] public static extern void carom_rules_free(IntPtr rules);
        [DllImport(Library, CallingConvention = C)] public static extern Status carom_rules_sizes(Handle rules, out Sizes sizes);
        [DllImport(Library, CallingConvention = C)] public static extern Status carom_rules_walls(Handle rules, [Out] Wall[] buffer, UIntPtr capacity, out UIntPtr count);

        [DllImport(Library, CallingConvention = C)] public static extern Status carom_world_new(Handle rules, out IntPtr world);
        [DllImport(Library, CallingConvention = C)] public static extern void carom_world_free(IntPtr world);
        [DllImport(Library, CallingConvention = C)] public static extern Status carom_world_rules(Handle world, out IntPtr rules);
        [DllImport(Library, CallingConvention = C)] public static extern Status carom_world_step(Handle world, ref TickInput zero, ref TickInput one);
        [DllImport(Library, CallingConvention = C)] public static extern Status carom_world_events(Handle world, [Out] BulletEvent[] buffer, UIntPtr capacity, out UIntPtr count);
        [DllImport(Library, CallingConvention = C)] public static extern Status carom_world_bullets(Handle world, [Out] Bullet[] buffer, UIntPtr capacity, out UIntPtr count);
        [DllImport(Library, CallingConvention = C)] public static extern Status carom_world_state(Handle world, out State state);
        [DllImport(Library, CallingConvention = C)] public static extern Status carom_world_checksum(Handle world, out ulong checksum);
        [DllImport(Library, CallingConvention = C)] public static extern Status carom_world_copy(Handle to, Handle from);
        [DllImport(Library, CallingConvention = C)] public static extern Status carom_world_to_json(Handle world, [Out] byte[] buffer, UIntPtr capacity, out UIntPtr count);
        [DllImport(Library, CallingConvention = C)] public static extern Status carom_world_from_json(byte[] text, out IntPtr world);

        [DllImport(Library, CallingConvention = C)] public static extern Status carom_world_place_ship(Handle world, byte seat, Vec2 at);
        [DllImport(Library, CallingConvention = C)] public static extern Status carom_world_place_ship_near(Handle world, byte seat, Vec2 at, out Vec2 place);
        [DllImport(Library, CallingConvention = C)] public static extern Status carom_world_face_ship(Handle world, byte seat, Vec2 direction);
        [DllImport(Library, CallingConvention = C)] public static extern Status carom_world_set_health(Handle world, byte seat, ushort health);
        [DllImport(Library, CallingConvention = C)] public static extern Status carom_world_set_speed(Handle world, byte seat, int speed);
        [DllImport(Library, CallingConvention = C)] public static extern Status carom_world_set_cooldown(Handle world, byte seat, ushort ticks);
        [DllImport(Library, CallingConvention = C)] public static extern Status carom_world_shot(Handle world, byte seat, Vec2 direction, out Shot shot);
        [DllImport(Library, CallingConvention = C)] public static extern Status carom_world_launch(Handle world, byte seat, ref Shot shot, out BulletId id);

        [DllImport(Library, CallingConvention = C)] public static extern Status carom_bot_new(ulong seed, Level level, out IntPtr bot);
        [DllImport(Library, CallingConvention = C)] public static extern void carom_bot_free(IntPtr bot);
        [DllImport(Library, CallingConvention = C)] public static extern Status carom_bot_input(Handle bot, Handle world, byte seat, out TickInput input);

        [DllImport(Library, CallingConvention = C)] public static extern Status carom_ledger_new(Handle rules, uint patience, out IntPtr ledger);
        [DllImport(Library, CallingConvention = C)] public static extern void carom_ledger_free(IntPtr ledger);
        [DllImport(Library, CallingConvention = C)] public static extern Status carom_ledger_claim(Handle ledger, byte by, ref BulletId bullet, uint tick, ushort damage);
        [DllImport(Library, CallingConvention = C)] public static extern Status carom_ledger_complete(Handle ledger, byte by, uint throughTick);
        [DllImport(Library, CallingConvention = C)] public static extern Status carom_ledger_score(Handle ledger, out Score score);
    }
}
