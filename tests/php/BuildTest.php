<?php

declare(strict_types=1);

namespace SameBits\Tests;

/** @group builds */
final class BuildTest extends TestCase
{
    /** The steps that PIE takes, on a copy of the project's files. */
    public function testPhpizeBuildsAndInstallsTheSameExtension(): void
    {
        $folder = Fixtures::scratch();
        $package = json_decode(file_get_contents(Fixtures::ROOT . '/composer.json'), true)['php-ext'];
        $steps = 'cd "$1" && git ls-files -coz --exclude-standard | xargs -0 cp --parents -t "$2" && cd "$2/$3" &&'
            . ' phpize && ./configure && MAKEFLAGS= make -j"$(nproc)" && make install INSTALL_ROOT="$2/root"';
        Fixtures::run(['sh', '-c', $steps, 'sh', Fixtures::ROOT, $folder, $package['build-path']]);
        $php = [PHP_BINARY, '-n', '-d', "extension_dir=$folder/root" . PHP_EXTENSION_DIR];
        $php = [...$php, '-d', "extension={$package['extension-name']}"];
        $this->assertSame('[]', Fixtures::run([...$php, '-r', 'echo json_encode(SameBits\verify());']));
        $tour = Fixtures::run([...$php, __DIR__ . '/pages/tour.php', Fixtures::folder()]);
        $this->assertSame(Fixtures::expected('policy'), $tour);
    }
}
