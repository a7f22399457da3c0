<?php

declare(strict_types=1);

namespace SameBits\Tests;

use PHPUnit\Framework\Assert;

/** The small models that fixtures.py writes, and what Python computes. */
final class Fixtures
{
    public const ROOT = __DIR__ . '/../../..';
    public const EXTENSION = self::ROOT . '/build/php/samebits.so';

    public static function folder(): string
    {
        static $folder = null;
        if ($folder === null) {
            $folder = sys_get_temp_dir() . '/samebits-php-' . getmypid();
            mkdir($folder);
            $pid = getmypid();
            register_shutdown_function(fn () => getmypid() === $pid && self::run(['rm', '-r', $folder]));
            $python = getenv('SAMEBITS_PYTHON') ?: self::ROOT . '/.venv/bin/python';
            $package = self::ROOT . '/build/python';
            self::run(['env', "PYTHONPATH=$package", $python, __DIR__ . '/fixtures.py', $folder]);
        }
        return $folder;
    }

    public static function expected(string $name): mixed
    {
        $all = json_decode(file_get_contents(self::folder() . '/expected.json'), true);
        return $all[$name] ?? Assert::markTestSkipped("the model for '$name' could not be downloaded");
    }

    /** A new, empty folder. */
    public static function scratch(): string
    {
        $path = self::folder() . '/' . uniqid('s');
        mkdir($path);
        return $path;
    }

    /** What the command prints. It must succeed. */
    public static function run(array $command): string
    {
        $process = proc_open($command, [1 => ['pipe', 'w'], 2 => ['redirect', 1]], $pipes);
        $output = stream_get_contents($pipes[1]);
        if (proc_close($process) !== 0) {
            throw new \RuntimeException(implode(' ', $command) . " failed:\n$output");
        }
        return $output;
    }

    /** The command for another PHP, with only our extension and these settings. */
    public static function php(array $settings = []): array
    {
        $command = [PHP_BINARY, '-n', '-d', 'extension=' . self::EXTENSION];
        foreach ($settings as $name => $value) {
            array_push($command, '-d', "$name=\"$value\"");
        }
        return $command;
    }
}
