<?php

declare(strict_types=1);

namespace SameBits\Tests;

/** Real requests to a real php-fpm. */
final class WorkersTest extends TestCase
{
    /** The proportional memory of a whole pool, once every worker has used the preloaded models. */
    private function servePretrained(int $workers): int
    {
        [$gpt2, $minilm] = [Fixtures::expected('gpt2'), Fixtures::expected('minilm')];
        $preload = "{$gpt2['folder']}, {$minilm['folder']}/onnx/model.onnx, {$minilm['folder']}/tokenizer.json";
        $fpm = new Fpm($workers, ['samebits.preload' => $preload, 'samebits.cache_size' => 0]);
        $replies = array_map(fn ($body) => json_decode($body, true) ?? $body, $fpm->getFromAll('digests'));
        $expected = [Fixtures::expected('matmul'), Fixtures::expected('gae'), $minilm['digest'], $gpt2['hash']];
        $digests = array_column($replies, 'digests');
        $this->assertSame(array_fill(0, $workers, $expected), $digests, print_r($replies, true));
        $this->assertEqualsCanonicalizing($fpm->workers(), array_column($replies, 'pid'));
        $this->assertSame([true, true, true], array_column($replies[0]['models'], 'preloaded'));
        $pids = [$fpm->master(), ...$fpm->workers()];
        foreach ($pids as $pid) {
            $this->assertCount(1, glob("/proc/$pid/task/*"));
        }
        return array_sum(array_map(fn ($pid) => Fpm::memory($pid, 'Pss'), $pids));
    }

    public function testWorkersGetPythonsDigestsAndSharePreloadedModels(): void
    {
        $this->assertLessThan(1.5 * $this->servePretrained(1), $this->servePretrained(4));
    }

    public function testPreloadingStartsNoThreadOrDevice(): void
    {
        $folder = Fixtures::folder();
        $fpm = new Fpm(1, ['samebits.preload' => "$folder/absent.onnx,$folder/tiny", 'samebits.threads' => 4]);
        $this->assertCount(1, glob("/proc/{$fpm->master()}/task/*"));
        $this->assertStringContainsString('absent.onnx', $fpm->log());
        $this->assertSame(Fixtures::expected('policy'), $fpm->get('tour'));
        $fpm = new Fpm(1, ['samebits.preload' => "$folder/tiny", 'samebits.device' => 'opencl']);
        $this->assertStringNotContainsString('OpenCL', file_get_contents("/proc/{$fpm->master()}/maps"));
        $this->assertStringContainsString('left to each worker', $fpm->log());
    }

    public function testTenThousandRequestsLeaveMemoryFlat(): void
    {
        $fpm = new Fpm(1);
        [$worker] = $fpm->workers();
        $serve = fn (int $count) => array_unique(array_map(fn () => $fpm->get('tour'), range(1, $count)));
        $serve(100);
        $before = Fpm::memory($worker, 'Rss');
        $this->assertSame([Fixtures::expected('policy')], $serve(10000));
        $this->assertLessThan(1.05 * $before, Fpm::memory($worker, 'Rss'));
    }

    public function testARequestThatDiesLeavesTheWorkerUsable(): void
    {
        $fpm = new Fpm(1, ['samebits.memory_limit' => '2G']);
        $workers = $fpm->workers();
        $endings = [
            'exit' => 'leaving',
            'error' => 'Fatal error: fatal',
            'exception' => 'Uncaught',
            'memory' => 'Allowed memory size',
            'time' => 'Maximum execution time',
        ];
        foreach ($endings as $how => $words) {
            $this->assertStringContainsString($words, $fpm->get('dies', ['how' => $how]));
            $after = json_decode($fpm->get('dies', ['how' => 'not']), true);
            $this->assertSame([0, 1, 1, Fixtures::expected('tiny')['hash']], $after, $how);
        }
        $this->assertSame($workers, $fpm->workers());
    }
}
