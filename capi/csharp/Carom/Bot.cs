using System;
using static Carom.Native;

namespace Carom
{
    /// <summary>Plays one seat. The same seed and worlds give the same inputs on every machine.</summary>
    public sealed class Bot : IDisposable
    {
        readonly Handle handle;

        /// <summary>A bot whose choices all follow from the seed.</summary>
        public Bot(ulong seed, Level level = Level.Normal)
        {
            Check(carom_bot_new(seed, level, out IntPtr pointer));
            handle = new Handle(pointer, carom_bot_free);
        }

        /// <summary>What it would do in that seat on the next tick.</summary>
        public TickInput Play(World world, int seat)
        {
            Check(carom_bot_input(handle, world.Handle, Seat(seat), out TickInput input));
            return input;
        }

        /// <inheritdoc/>
        public void Dispose() => handle.Dispose();
    }
}
