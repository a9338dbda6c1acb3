//! The kernel's floor: receive a batch, send it on unread, and keep nothing.
//!
//! It blocks in the receive call, so it makes one call fewer for each wake-up than a real server.

#![expect(
    unsafe_code,
    reason = "a floor should not pay for a wrapper's bookkeeping"
)]

use std::{
    convert::Infallible,
    io, mem,
    net::{Ipv4Addr, UdpSocket},
    os::fd::AsRawFd,
    ptr,
};

use anyhow::Result;
use nix::{
    errno::Errno,
    libc::{self, iovec, mmsghdr, sockaddr_in},
    sys::socket::{setsockopt, sockopt},
};

use super::network::SOCKET_BUFFER;

/// The same as the server's.
const BATCH: usize = 32;
const SLOT: usize = 2048;

/// As the server does. It spares the kernel choosing an id for every packet.
fn forbid_fragments(socket: &UdpSocket) -> io::Result<()> {
    let (level, name) = (libc::IPPROTO_IP, libc::IP_MTU_DISCOVER);
    let value = libc::IP_PMTUDISC_PROBE;
    let (pointer, len) = (ptr::from_ref(&value).cast(), size_of_val(&value) as _);
    // SAFETY: the option is an `int`, which the kernel only reads.
    Errno::result(unsafe { libc::setsockopt(socket.as_raw_fd(), level, name, pointer, len) })?;
    Ok(())
}

pub fn run() -> Result<Infallible> {
    let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
    setsockopt(&socket, sockopt::RcvBuf, &SOCKET_BUFFER)?;
    setsockopt(&socket, sockopt::SndBuf, &SOCKET_BUFFER)?;
    forbid_fragments(&socket)?;
    println!("listening on udp {}", socket.local_addr()?);

    let mut slots = vec![[0u8; SLOT]; BATCH];
    // SAFETY: these are C structures, for which zeros are valid.
    let (mut addresses, mut vectors, mut headers): (
        [sockaddr_in; BATCH],
        [iovec; BATCH],
        [mmsghdr; BATCH],
    ) = unsafe { mem::zeroed() };
    for (((header, vector), address), slot) in headers
        .iter_mut()
        .zip(&mut vectors)
        .zip(&mut addresses)
        .zip(&mut slots)
    {
        *vector = iovec {
            iov_base: slot.as_mut_ptr().cast(),
            iov_len: SLOT,
        };
        header.msg_hdr.msg_name = ptr::from_mut(address).cast();
        header.msg_hdr.msg_namelen = size_of::<sockaddr_in>() as _;
        header.msg_hdr.msg_iov = vector;
        header.msg_hdr.msg_iovlen = 1;
    }
    let fd = socket.as_raw_fd();
    loop {
        // SAFETY: each header points to its own address, vector and slot, which outlive the loop and
        // are reached only through it. The kernel fills `count` of them, with `SLOT` bytes at most.
        unsafe {
            let count = libc::recvmmsg(
                fd,
                headers.as_mut_ptr(),
                BATCH as _,
                libc::MSG_WAITFORONE as _,
                ptr::null_mut(),
            );
            let Ok(count) = usize::try_from(count) else {
                match io::Error::last_os_error() {
                    error if error.kind() == io::ErrorKind::Interrupted => continue,
                    error => return Err(error.into()),
                }
            };
            for header in &headers[..count] {
                (*header.msg_hdr.msg_iov).iov_len = header.msg_len as usize;
                // A rival's address differs in its lowest bit.
                (*header.msg_hdr.msg_name.cast::<sockaddr_in>())
                    .sin_addr
                    .s_addr ^= 1u32.to_be();
            }
            libc::sendmmsg(fd, headers.as_mut_ptr(), count as _, 0);
            headers[..count]
                .iter()
                .for_each(|header| (*header.msg_hdr.msg_iov).iov_len = SLOT);
        }
    }
}
