using System;
using static Carom.Native;

namespace Carom
{
    /// <summary>Counts a hit only when both sides have claimed it, whatever the order of their messages.</summary>
    public sealed class Ledger : IDisposable
    {
        readonly Handle handle;

        /// <summary>An empty ledger, in which the two claims for a hit may be that many ticks apart.</summary>
        public Ledger(Rules rules, uint patience = World.TicksPerSecond / 2)
        {
            Check(carom_ledger_new(rules.Handle, patience, out IntPtr pointer));
            handle = new Handle(pointer, carom_ledger_free);
        }

        /// <summary>Records that a seat saw a hit, with the fields of its event. A repeat changes nothing.</summary>
        public void Claim(int by, BulletId bullet, uint tick, ushort damage) =>
            Check(carom_ledger_claim(handle, Seat(by), ref bullet, tick, damage));

        /// <summary>Records that a seat has claimed every hit that it saw up to and including that tick.</summary>
        public void Complete(int by, uint throughTick) => Check(carom_ledger_complete(handle, Seat(by), throughTick));

        /// <summary>The agreed health and outcome.</summary>
        public Score Score
        {
            get
            {
                Check(carom_ledger_score(handle, out Score score));
                return score;
            }
        }

        /// <inheritdoc/>
        public void Dispose() => handle.Dispose();
    }
}
