"""A cluster's folder: the scheduler's address, and the certificates that every member shows and demands."""

import ipaddress
import os
import re
import ssl
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from importlib.util import find_spec
from pathlib import Path

from launcher.client.binary import install_command
from launcher.errors import LaunchError
from launcher.sandbox.system import system_paths

_LABEL = r"[A-Za-z0-9][A-Za-z0-9-]{0,62}"
_ADDRESS = re.compile(
    rf"(?:\[(?P<ipv6>[0-9a-fA-F:.]+)\]|(?P<host>{_LABEL}(?:\.{_LABEL})*)):(?P<port>[0-9]{{1,5}})"
)
_EVERY_IPV4_ADDRESS = re.compile(r"[0.xX]+")  # the resolver also takes 0 and 0x0 for 0.0.0.0
_VALID_FOR = timedelta(days=3650)
_CLOCK_SKEW = timedelta(days=1)


@dataclass(frozen=True)
class Address:
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> "Address":
        found = _ADDRESS.fullmatch(text)
        if not found or not 0 < int(found["port"]) < 65536:
            raise LaunchError(f"`{text}` is not an address. Give HOST:PORT, as in 10.0.0.5:8786.")
        host = found["ipv6"] or found["host"]
        if _EVERY_IPV4_ADDRESS.fullmatch(host) or (found["ipv6"] and not _is_one_ipv6_address(host)):
            raise LaunchError(
                f"`{text}` names no single host. Give the address at which the others reach it."
            )
        return cls(host, int(found["port"]))

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def url(self) -> str:
        return f"tls://{self}"


@dataclass(frozen=True)
class Folder:
    path: Path
    address: Address

    @property
    def authority(self) -> Path:
        return self.path / "ca.pem"

    @property
    def certificate(self) -> Path:
        return self.path / "member.pem"

    @property
    def key(self) -> Path:
        return self.path / "member.key"

    @classmethod
    def create(cls, path: Path, address: Address) -> "Folder":
        _require_dask()
        _require_hidden_from_workers(path)
        if path.exists() and any(path.iterdir()):
            raise LaunchError(f"{path} is not empty. New certificates need a new folder.")
        path.mkdir(parents=True, exist_ok=True)
        path.chmod(0o700)
        folder = cls(path, address)
        (path / ".gitignore").write_text("*\n")  # in a checkout, the key would be part of every batch
        (path / "address").write_text(f"{address}\n")
        _write_certificates(folder)
        return folder

    @classmethod
    def open(cls, path: Path) -> "Folder":
        _require_dask()
        _require_hidden_from_workers(path)
        if not (path / "address").is_file():
            raise LaunchError(f"{path} is not a cluster's folder. `launch cluster init` makes one.")
        folder = cls(path, Address.parse((path / "address").read_text(errors="replace").strip()))
        try:
            context = ssl.create_default_context(cafile=folder.authority)
            context.load_cert_chain(folder.certificate, folder.key)
        except OSError as error:
            raise LaunchError(
                f"The certificates in {path} cannot be used ({error}). Copy the whole folder again."
            ) from error
        return folder


def _is_one_ipv6_address(host: str) -> bool:
    try:
        address = ipaddress.IPv6Address(host)
    except ValueError:
        return False
    return not (address.ipv4_mapped or address).is_unspecified


def _require_dask() -> None:
    if not find_spec("distributed"):
        raise LaunchError(
            f"A cluster needs the extra `cluster`. This adds it:\n  {install_command('distributed')}"
        )


def _require_hidden_from_workers(path: Path) -> None:
    for system in system_paths():
        if path.resolve().is_relative_to(system) and not path.resolve().is_relative_to(Path.home().resolve()):
            raise LaunchError(
                f"Workers can read {system}, and so the key in {path}. Keep the folder in your home."
            )


def _write_certificates(folder: Folder) -> None:
    """The authority's key is thrown away, so nobody can ever sign another certificate for this cluster."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes
    from cryptography.hazmat.primitives.asymmetric import ec
    from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

    def named(role: str) -> x509.Name:
        return x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, f"launch {role} {cluster}")])

    def signed(role: str, key: ec.EllipticCurvePrivateKey) -> bytes:
        now = datetime.now(UTC)
        draft = (
            x509.CertificateBuilder()
            .issuer_name(named("cluster"))
            .subject_name(named(role))
            .public_key(key.public_key())
            .serial_number(x509.random_serial_number())
            .not_valid_before(now - _CLOCK_SKEW)
            .not_valid_after(now + _VALID_FOR)
            .add_extension(x509.BasicConstraints(ca=key is authority_key, path_length=None), critical=True)
        )
        return draft.sign(authority_key, hashes.SHA256()).public_bytes(Encoding.PEM)

    cluster = os.urandom(4).hex()
    authority_key = ec.generate_private_key(ec.SECP256R1())
    member_key = ec.generate_private_key(ec.SECP256R1())
    folder.authority.write_bytes(signed("cluster", authority_key))
    folder.certificate.write_bytes(signed("member", member_key))
    folder.key.touch(mode=0o600)
    folder.key.write_bytes(member_key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
