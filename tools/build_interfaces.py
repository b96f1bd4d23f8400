"""Build tf2_msgs and nav2_msgs, which have no wheel, into this virtual environment."""

import importlib.util
import os
import re
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import numpy as np

PREFIX = Path(sys.prefix)
PACKAGES = Path(__file__).parent / 'interfaces'


def correct_include_paths() -> None:
    """The wheels' CMake files name the include folders of the machine that built them."""
    ours = f'"{sysconfig.get_path("include")};{np.get_include()}"'
    for path in PREFIX.glob('share/*/cmake/*_generator_pyExport.cmake'):
        path.write_text(re.sub(r'"/opt/python/[^"]*"', ours, path.read_text()))


def build(package: Path) -> None:
    """Compile one interface package and install it beside the wheels."""
    environment = os.environ | {
        'AMENT_PREFIX_PATH': str(PREFIX),
        'CMAKE_PREFIX_PATH': str(PREFIX),
        'PATH': f'{PREFIX / "bin"}{os.pathsep}{os.environ["PATH"]}',
    }
    options = [
        f'-DCMAKE_INSTALL_PREFIX={PREFIX}',
        f'-DPython3_EXECUTABLE={sys.executable}',
        '-DBUILD_TESTING=OFF',
    ]
    with tempfile.TemporaryDirectory() as scratch:
        for command in (
            ['cmake', '-S', str(package), '-B', scratch, *options],
            ['cmake', '--build', scratch, '--parallel', '2', '--target', 'install'],
        ):
            subprocess.run(command, env=environment, check=True, capture_output=True, text=True)


def main() -> None:
    """Build the packages that are not importable yet."""
    for package in sorted(path.parent for path in PACKAGES.glob('*/package.xml')):
        if importlib.util.find_spec(package.name):
            continue
        print(f'Building {package.name}', flush=True)
        correct_include_paths()
        try:
            build(package)
        except subprocess.CalledProcessError as error:
            sys.exit(
                f'{error.stdout}{error.stderr}\n{package.name} did not build. It needs a C++ '
                'compiler and the Python headers: apt install g++ python3-dev'
            )


if __name__ == '__main__':
    main()
