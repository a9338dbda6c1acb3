using System;
using System.Net;
using System.Text;
using static Carom.Native;

namespace Carom
{
    /// <summary>
    /// A player or spectator at a server. No call blocks, and only those that give text or a replay make garbage.
    /// Where a call takes <c>now</c>, that is seconds on a clock of yours: give it to every call, or to none.
    /// Disposing of a client tells nobody, so its ticket stays good.
    /// </summary>
    public abstract unsafe class Client : NativeObject
    {
        /// <summary>The most bytes in a datagram that a client sends.</summary>
        public const int MaxDatagram = CAROM_MAX_DATAGRAM;

        internal View view = new View { Seat = -1 };

        // The library's text for the destination, as it was last parsed.
        readonly byte[] destinationText = new byte[64];
        IPEndPoint destination;

        internal Client() { }

        /// <summary>Where the client stands, as of the latest frame.</summary>
        public View View => view;

        /// <summary>Figures about the link and the netcode.</summary>
        public Stats Stats
        {
            get
            {
                Stats stats;
                Check(carom_client_stats(Pointer, &stats));
                return stats;
            }
        }

        /// <summary>The result, once the stage is <c>Ended</c>.</summary>
        public Verdict Verdict
        {
            get
            {
                Verdict verdict;
                Check(carom_client_verdict(Pointer, &verdict));
                return verdict;
            }
        }

        /// <summary>With no socket: hands over a datagram from the server, before advancing.</summary>
        public void Receive(byte[] datagram, int length, double? now = null)
        {
            if ((uint)length > (uint)datagram.Length) throw new ArgumentOutOfRangeException(nameof(length));
            IntPtr client = Lend();
            fixed (byte* bytes = datagram) Check(Return(client, carom_client_receive(client, now ?? carom_now(), bytes, (UIntPtr)length)));
        }

        /// <summary>With no socket: writes the next datagram for the server, and gives its length. After advancing, call it until that is 0.</summary>
        public int Transmit(byte[] buffer, double? now = null)
        {
            UIntPtr count;
            fixed (byte* bytes = buffer) Check(carom_client_transmit(Pointer, now ?? carom_now(), bytes, (UIntPtr)buffer.Length, &count));
            return (int)count;
        }

        /// <summary>
        /// With no socket: the server of a cluster that datagrams are to go to, or null for the one that you called.
        /// Ask after each advance, and hand over what comes from any. It makes garbage only when it changes.
        /// </summary>
        public IPEndPoint Destination
        {
            get
            {
                byte* text = stackalloc byte[destinationText.Length];
                UIntPtr count;
                Check(carom_client_destination(Pointer, text, (UIntPtr)destinationText.Length, &count));
                bool changed = false;
                for (int index = 0; index < (int)count; index++)
                {
                    changed |= destinationText[index] != text[index];
                    destinationText[index] = text[index];
                }
                if (!changed) return destination;
                string address = Encoding.ASCII.GetString(destinationText, 0, (int)count - 1);
                int colon = address.LastIndexOf(':');
                if (colon < 0) return destination = null;
                return destination = new IPEndPoint(IPAddress.Parse(address.Substring(0, colon).Trim('[', ']')), int.Parse(address.Substring(colon + 1)));
            }
        }

        /// <summary>Starts the room's match before it is full, if <see cref="View.CanStart"/>.</summary>
        public void Start() => Check(carom_client_start(Pointer));

        /// <summary>Asks for, or accepts, another match with the same players.</summary>
        public void AskRematch() => Check(carom_client_ask_rematch(Pointer));

        /// <summary>Stops waiting, playing or watching, and tells the server.</summary>
        public void Leave() => Check(carom_client_leave(Pointer));

        /// <summary>Fixes the input delay, from 0 to 30 ticks. With null it follows the link, as it does at first.</summary>
        public void SetDelay(int? ticks) => Check(carom_client_set_delay(Pointer, ticks ?? -1));

        /// <summary>A few words for the player, in English, with the cause of any failure.</summary>
        public string StatusText() => ReadText((buffer, capacity, count) => carom_client_status_text(Pointer, buffer, capacity, count));

        /// <summary>The name of a seat's player, or before the match of one who waits.</summary>
        public string Name(int seat) => ReadText((buffer, capacity, count) => carom_client_name(Pointer, Small(seat), buffer, capacity, count));

        /// <summary>What to store in order to rejoin after a restart, if <see cref="View.HasTicket"/>. Keep it from other players.</summary>
        public string Ticket() => ReadText((buffer, capacity, count) => carom_client_ticket(Pointer, buffer, capacity, count));

        /// <summary>The last confirmed states as JSON for <c>carom diff</c>, if <see cref="View.HasDesyncReport"/>.</summary>
        public string DesyncReport() => ReadText((buffer, capacity, count) => carom_client_desync_report(Pointer, buffer, capacity, count));

        /// <summary>The file of the match's replay. Before the result, that holds the confirmed ticks.</summary>
        public byte[] SaveReplay() => ReadBytes((buffer, capacity, count) =>
        {
            IntPtr client = Lend();
            return Return(client, carom_client_save_replay(client, buffer, capacity, count));
        }, 1 << 16).ToArray();

        internal override void Free(IntPtr owned) => carom_client_free(owned);
    }

    public partial struct View
    {
        /// <summary>Whether the stage is <c>Ended</c> or <c>Failed</c>.</summary>
        public bool IsOver => Stage == Stage.Ended || Stage == Stage.Failed;

        /// <summary>Whether a seat is absent or free, or is what a pause waits for.</summary>
        public bool IsAbsent(int seat) => (uint)seat < Seats && (Absent >> seat & 1) != 0;
    }
}
