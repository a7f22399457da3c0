<?php

declare(strict_types=1);

namespace SameBits\Tests;

abstract class TestCase extends \PHPUnit\Framework\TestCase
{
    /** The call throws exactly this class, says these words and keeps no tensor memory. */
    protected function assertRefused(string $class, string $words, callable $call): void
    {
        $before = \SameBits\info()['memoryUsed'];
        try {
            $call();
        } catch (\Throwable $error) {
            $this->assertSame($class, $error::class, $error->getMessage());
            $this->assertStringContainsString($words, $error->getMessage());
            unset($error);
            $this->assertSame($before, \SameBits\info()['memoryUsed']);
            return;
        }
        $this->fail("nothing was thrown, but $class '$words' was expected");
    }
}
