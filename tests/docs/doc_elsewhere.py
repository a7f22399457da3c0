"""Commands that build, install or test. They can't run inside `make test`."""

import re

WHEEL = "test_the_wheel_built_from_the_sdist_installs"  # which builds from source, as pip does

# A command's pattern; the test or the script that runs it; and the words with which that does so.
RUN_BY = {
    r"make run": ("tests/bare/user.sh", r"make -C \S+ run"),
    r"make install PREFIX=\S+": ("tests/bare/user.sh", r"make -C \S+ install"),
    r"make test": (".ci/run", r"make test\n"),
    r"make install-php": ("test_make_installs_the_php_extension", r'"make", "install-php"'),
    r"cd bindings/php && phpize && \./configure && make && make install": (
        "testPhpizeBuildsAndInstallsTheSameExtension",
        r"phpize && \./configure && .*make install",
    ),
    r"pip install (\.|'\.\[[\w,]+\]'|dist/samebits-\*\.whl)": (WHEEL, r'"pip", "install"'),
    r"pip install git\+file://\S+": (
        "test_pip_installs_from_a_git_url_with_only_a_compiler",
        r"git\+",
    ),
}

BUILDS = re.compile(r"(^|[;&|(])\s*(sudo |\w+=\S* )*(make|cmake|pip|phpize|apt(-get)?)\b")


def split_script(code):
    """A shell snippet's commands that build or install, and the rest of it."""
    lines = code.replace("\\\n", "").splitlines()
    builds = [re.sub(r"\s+#.*", "", line) for line in lines if BUILDS.search(line)]
    return builds, "\n".join(line for line in lines if not BUILDS.search(line))
