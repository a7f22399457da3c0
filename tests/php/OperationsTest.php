<?php

declare(strict_types=1);

namespace SameBits\Tests;

use SameBits\{Fixed, Rl, Tensor};
use SameBits\{MemoryException, OverflowException, TypeException, UnsupportedException, ValueException};

use function SameBits\{devices, info, setDevice, setThreads, verify};

final class OperationsTest extends TestCase
{
    private static function digests(array $case): array
    {
        $make = fn ($x) => isset($x['dtype']) ? Tensor::fromArray($x['values'], $x['dtype']) : $x;
        $arguments = [...array_map($make, $case['arguments']), ...array_map($make, $case['named'])];
        $method = new \ReflectionMethod("SameBits\\{$case['class']}", $case['method']);
        $result = $method->invokeArgs($method->isStatic() ? null : array_shift($arguments), $arguments);
        return array_map(fn ($x) => [$x->shape(), $x->digest()], is_array($result) ? $result : [$result]);
    }

    public function testEveryOperationGivesPythonsBits(): void
    {
        $cases = Fixtures::expected('operations');
        foreach ($cases as $case) {
            $this->assertSame($case['digests'], self::digests($case), $case['method']);
        }
        $stub = file_get_contents(Fixtures::ROOT . '/bindings/php/samebits.stub.php');
        preg_match_all('/alias SameBits.Tensor::matmul[^(]*function (\w+)/', $stub, $found);
        $this->assertGreaterThan(100, count($found[1]));
        $this->assertSame([], array_diff($found[1], array_column($cases, 'method')));
    }

    public function testTheArginfoIsTheStubs(): void
    {
        $made = Fixtures::run([Fixtures::ROOT . '/tools/php-arginfo.sh']);
        $this->assertStringEqualsFile(Fixtures::ROOT . '/bindings/php/samebits_arginfo.h', $made);
    }

    public function testListsAndNumbersAreOperands(): void
    {
        $x = Tensor::fromArray([[1, 2], [3, 4]]);
        $this->assertSame([[19.0, 22.0], [43.0, 50.0]], $x->matmul([[5, 6], [7, 8]])->toArray());
        $this->assertSame([[3.0, 4.0]], $x->take([1], 0)->toArray());
        $this->assertSame(20.0, array_map($x->multiply(...), [2])[0]->sum()->item());
        $this->assertSame([[1.0, 2.0, 5.0], [3.0, 4.0, 6.0]], Tensor::concat([$x, [[5], [6]]], 1)->toArray());
        $this->assertSame([1.75, 1.5, 1.0], Rl::discountedReturns([1, 1, 1], [0, 0, 1], gamma: 0.5)->toArray());
    }

    public function testFixedPoint(): void
    {
        [$a, $b] = [Tensor::load(Fixtures::folder() . '/a.npy'), Tensor::load(Fixtures::folder() . '/b.npy')];
        $this->assertSame(Fixtures::expected('fixed'), [Fixed::hash($a, $b, true), Fixed::matmul($a, $b)->digest()]);
        $this->assertSame(hash('sha256', pack('P', 3 << 16)), Fixed::hash([[1.5]], [[2]]));
        $this->assertRefused(OverflowException::class, 'int64', fn () => Fixed::hash([[1e9]], [[1e9]]));
    }

    public function testBadArguments(): void
    {
        $x = Tensor::fromArray([[1, 2], [3, 4]]);
        $this->assertRefused(ValueException::class, '(3,)', fn () => $x->matmul([1, 2, 3]));
        $this->assertRefused(ValueException::class, 'axis', fn () => $x->softmax(PHP_INT_MAX));
        $this->assertRefused(ValueException::class, 'mean, sum, none', fn () => $x->mseLoss($x, "sum\0"));
        $this->assertRefused(ValueException::class, 'list of two', fn () => $x->maxPool2d([2]));
        $this->assertRefused(ValueException::class, 'at most', fn () => $x->reshape(array_fill(0, 99, 1)));
        $this->assertRefused(ValueException::class, 'b[1]', fn () => $x->add([[1, 2], [3]]));
        $this->assertRefused(\TypeError::class, '($axis) must be of type int', fn () => $x->softmax('1'));
        $this->assertRefused(\TypeError::class, 'stdClass given', fn () => $x->add(new \stdClass()));
        $this->assertRefused(\TypeError::class, 'null given', fn () => $x->matmul(null));
        $this->assertRefused(\ArgumentCountError::class, 'exactly 1', fn () => $x->matmul());
        $this->assertRefused(\ArgumentCountError::class, 'exactly 0', fn () => $x->exp(1));
    }

    public function testBadShapes(): void
    {
        $x = Tensor::fromArray([[1, 2], [3, 4]]);
        $mistakes = [
            'there are 2 axes' => fn () => $x->squeeze(PHP_INT_MIN),
            'there are 3 axes' => fn () => Tensor::stack([$x, $x], 3),
            'named twice' => fn () => $x->expandDims([0, -4]),
            'limit is 16' => fn () => $x->expandDims(range(0, 14)),
            'at most 16' => fn () => $x->squeeze(range(0, 16)),
            '3 equal parts' => fn () => $x->split(3),
            '0 equal parts' => fn () => $x->split(0),
            'not (2, 2) and (2,)' => fn () => Tensor::stack([$x, [1, 2]]),
            'concat' => fn () => Tensor::stack([]),
            'the shape (1, 2)' => fn () => $x->indexAdd(0, [1], [1, 2]),
            'index holds 2' => fn () => $x->indexAdd(0, [2], [[1, 2]]),
            "reduce is 'amax', but must be one of set" => fn () => $x->scatterReduce(0, [[0]], 1, 'amax'),
        ];
        foreach ($mistakes as $words => $mistake) {
            $this->assertRefused(ValueException::class, $words, $mistake);
        }
        $this->assertRefused(TypeException::class, 'sections[1]', fn () => $x->split([1, 1.5]));
        $this->assertRefused(\TypeError::class, '($src) must be', fn () => $x->indexAdd(0, [0], 1));
    }

    /** array_map calls as a file without strict_types does. */
    public function testWeakTypingTakesOnlyNumbersAsOperands(): void
    {
        $x = Tensor::fromArray([1]);
        $this->assertSame([3.5], array_map($x->add(...), ['2.5'])[0]->toArray());
        $this->assertRefused(\TypeError::class, 'string given', fn () => array_map($x->add(...), ['none']));
        $this->assertRefused(\TypeError::class, '($b) must be of type', fn () => Fixed::hash([[1]], '1'));
    }

    public function testInfinitiesBecomeTheExtremes(): void
    {
        $bytes = Tensor::fromArray([NAN, INF, -INF])->nanToNum()->toBytes();
        $this->assertSame(pack('V*', 0, 0x7f7fffff, 0xff7fffff), $bytes);
    }

    public function testABadSettingIsLogged(): void
    {
        $php = Fixtures::php(['samebits.memory_limit' => '512MB']);
        $this->assertStringContainsString("memory_limit can't be '512MB'", Fixtures::run([...$php, '-r', ';']));
    }

    public function testTensorMemoryHasALimit(): void
    {
        ini_set('samebits.memory_limit', '1M');
        try {
            $this->assertSame([1000], Tensor::normal([1000], 0)->shape());
            $this->assertRefused(MemoryException::class, 'limit', fn () => Tensor::normal([1000, 1000], 0));
        } finally {
            ini_restore('samebits.memory_limit');
        }
    }

    public function testThreadsAndDevices(): void
    {
        $this->assertSame([1, 'cpu', 'cpu'], [info()['threads'], info()['device'], Tensor::fromArray([1])->device()]);
        $this->assertRefused(UnsupportedException::class, 'abacus', fn () => setDevice('abacus'));
        $this->assertRefused(ValueException::class, '-1', fn () => setThreads(-1));
        $this->assertFalse(ini_set('samebits.threads', 'many'));
        setThreads(3);
        $this->assertSame([3, 'cpu', []], [info()['threads'], info()['device'], verify()]);
        setThreads(1);
    }

    /** @group device */
    public function testOnOpenCl(): void
    {
        $before = Tensor::fromArray([1, 2]);
        $this->assertContains('opencl:0', devices());
        setDevice('opencl');
        try {
            $this->assertSame('opencl:0', $before->toDevice()->exp()->device());
            $this->assertSame([1.0, 2.0], $before->toArray());
            $this->assertRefused(ValueException::class, 'device', fn () => $before->exp());
            foreach (Fixtures::expected('operations') as $case) {
                $this->assertSame($case['digests'], self::digests($case), $case['method']);
            }
            require_once __DIR__ . '/pages/support.php';
            $this->assertSame(Fixtures::expected('policy'), \policy(Fixtures::folder()));
            $this->assertSame(Fixtures::expected('tiny')['hash'], \reply(Fixtures::folder() . '/tiny'));
        } finally {
            setDevice('cpu');
        }
    }
}
