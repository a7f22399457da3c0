<?php

declare(strict_types=1);

namespace SameBits\Tests;

use SameBits\{FileException, FormatException, MemoryException, Tensor, TypeException, ValueException};

final class TensorTest extends TestCase
{
    public function testArraysAndBytesRoundTrip(): void
    {
        $x = Tensor::fromArray([[0.1, -0.0, INF], [1e-45, '2.5', true]]);
        $bytes = pack('g*', 0.1, -0.0, INF, 1e-45, 2.5, 1);
        $this->assertSame([[2, 3], 'float32', $bytes], [$x->shape(), $x->dtype(), $x->toBytes()]);
        $this->assertSame(hash('sha256', $bytes), $x->digest());
        $this->assertSame(array_chunk(unpack('g*', $bytes), 3), Tensor::fromBytes($bytes, [2, 3])->toArray());
        $extremes = [PHP_INT_MIN, PHP_INT_MAX];
        $this->assertSame($extremes, Tensor::fromArray($extremes, 'int64')->toArray());
        $this->assertSame([true, false], Tensor::fromArray([1, 0], 'bool')->toArray());
        $this->assertSame("\x00\x3c", Tensor::fromArray([1], 'float16')->toBytes());
        $this->assertSame('[[1.5,2]]', json_encode(Tensor::fromArray([[1.5, 2]])));
        $this->assertSame([[], []], Tensor::fromBytes('', [2, 0])->toArray());
        $this->assertSame([7], Tensor::fromBytes("\7", [], 'uint8')->toArray());
    }

    public function testAnyShapeRoundTrips(): void
    {
        mt_srand(1);
        $make = function (array $shape) use (&$make) {
            return $shape ? array_map(fn () => $make(array_slice($shape, 1)), range(1, $shape[0]))
                : mt_rand(-999, 999) / 8.0;
        };
        for ($round = 0; $round < 200; $round++) {
            $shape = array_map(fn () => mt_rand(1, 4), range(1, mt_rand(1, 5)));
            $values = $make($shape);
            $x = Tensor::fromArray($values);
            $this->assertSame([$shape, $values], [$x->shape(), Tensor::fromBytes($x->toBytes(), $shape)->toArray()]);
        }
    }

    public function testReferencesAreFollowed(): void
    {
        $row = [1, 2];
        $values = [&$row, &$row];
        foreach ($row as &$number) {
            $number *= 2;
        }
        $this->assertSame([[2.0, 4.0], [2.0, 4.0]], Tensor::fromArray($values)->toArray());
    }

    public function testBadArrays(): void
    {
        [$first, $later, $deep, $shared] = [[], [1], [1], [1]];
        $first[] = &$first;
        $later[] = &$later;
        for ($depth = 0; $depth < 5000; $depth++) {
            $deep = [$deep];
            $shared = $depth < 8 ? array_fill(0, 100, $shared) : $shared;
        }
        $cases = [
            [ValueException::class, 'values[1] has 1 elements', [[1, 2], [3]]],
            [ValueException::class, 'ragged', [[1], 2]],
            [ValueException::class, 'ragged', [1, [2]]],
            [ValueException::class, 'values is empty', []],
            [ValueException::class, 'values[1] is empty', [[1], []]],
            [ValueException::class, 'too deep', $deep],
            [ValueException::class, 'refers to an array that holds it', $first],
            [ValueException::class, 'refers to an array that holds it', $later],
            [ValueException::class, 'array_values', ['x' => 1]],
            [ValueException::class, 'array_values', [1 => 1, 0 => 2]],
            [MemoryException::class, 'memory', $shared],
            [TypeException::class, 'values[0][1] is a string that is no number', [[1, '2 apples']]],
            [TypeException::class, 'values[0] is null', [null]],
            [TypeException::class, 'stdClass', [new \stdClass()]],
            [TypeException::class, 'resource', [STDIN]],
        ];
        foreach ($cases as [$class, $words, $values]) {
            $this->assertRefused($class, $words, fn () => Tensor::fromArray($values));
        }
        $misfits = [[256, 'uint8'], [-1, 'uint64'], [0.5, 'int64'], [NAN, 'int32'], [1e19, 'int64'], [2, 'bool']];
        foreach ($misfits as [$n, $type]) {
            $this->assertRefused(TypeException::class, "does not fit $type", fn () => Tensor::fromArray([$n], $type));
        }
        $this->assertRefused(ValueException::class, "'float'", fn () => Tensor::fromArray([1], 'float'));
    }

    public function testBadBytesAndSizes(): void
    {
        $this->assertRefused(ValueException::class, 'takes 8', fn () => Tensor::fromBytes('abc', [2]));
        $this->assertRefused(ValueException::class, 'negative', fn () => Tensor::fromBytes('abcd', [-1, -1]));
        $this->assertRefused(ValueException::class, 'too large', fn () => Tensor::fromBytes('', [1 << 62, 4]));
        $this->assertRefused(ValueException::class, 'byte 1', fn () => Tensor::fromBytes("\1\2", [2], 'bool'));
        $this->assertRefused(TypeException::class, 'shape[0]', fn () => Tensor::fromBytes('abcd', [1.0]));
        $this->assertRefused(ValueException::class, 'one element', fn () => Tensor::fromArray([1, 2])->item());
        $vast = fn () => Tensor::fromArray([1])->broadcastTo([1 << 20, 1 << 20]);
        $this->assertRefused(MemoryException::class, "PHP's memory", fn () => $vast()->toArray());
        $this->assertRefused(MemoryException::class, "PHP's memory", fn () => $vast()->toBytes());
        $hollow = Tensor::fromBytes('', [1 << 40, 0]);
        $this->assertRefused(MemoryException::class, "PHP's memory", $hollow->toArray(...));
    }

    /** Each row of 256 takes two of PHP's pages. */
    public function testListsThatWouldNotFitThrow(): void
    {
        $code = 'try { SameBits\Tensor::fromArray([1])->broadcastTo([2000, 256])->toArray(); }'
            . ' catch (SameBits\MemoryException) { echo "thrown"; }';
        $this->assertSame('thrown', Fixtures::run([...Fixtures::php(['memory_limit' => '16M']), '-r', $code]));
    }

    public function testFiles(): void
    {
        $folder = Fixtures::scratch();
        Tensor::fromArray([[1.5, 2]])->save("$folder/x y.csv");
        $this->assertSame([[1.5, 2.0]], Tensor::load("$folder/x y.csv")->toArray());
        file_put_contents("$folder/cut.npy", substr(file_get_contents(Fixtures::folder() . '/a.npy'), 0, 200));
        $this->assertRefused(FormatException::class, 'cut.npy', fn () => Tensor::load("$folder/cut.npy"));
        $this->assertRefused(FileException::class, 'absent', fn () => Tensor::load("$folder/absent"));
        $this->assertRefused(ValueException::class, 'URL', fn () => Tensor::load('php://memory'));
        $this->assertRefused(ValueException::class, 'empty', fn () => Tensor::load(''));
        $this->assertRefused(\ValueError::class, 'null bytes', fn () => Tensor::load("$folder/x y.csv\0"));
    }

    public function testObjectsCannotBeMadeOddly(): void
    {
        $x = Tensor::fromArray([1]);
        $this->assertRefused(\Error::class, 'uncloneable', fn () => clone $x);
        $this->assertRefused(\Exception::class, 'not allowed', fn () => serialize($x));
        $this->assertRefused(\Error::class, 'dynamic property', fn () => $x->extra = 1);
        $this->assertStringContainsString('float32', print_r($x, true));
        $this->assertFalse($x == Tensor::fromArray([2]));
        (new \ReflectionMethod($x, '__construct'))->invoke($x);
        $this->assertSame([1.0], $x->toArray());
        foreach (['Tensor', 'Tokenizer', 'LanguageModel', 'TextStream', 'OnnxModel'] as $name) {
            $class = new \ReflectionClass("SameBits\\$name");
            $this->assertRefused(\Error::class, 'private', fn () => new $class->name());
            $this->assertRefused(\ReflectionException::class, 'final', $class->newInstanceWithoutConstructor(...));
            $text = sprintf('O:%d:"%s":0:{}', strlen($class->name), $class->name);
            $this->assertRefused(\Exception::class, 'not allowed', fn () => unserialize($text));
        }
    }

    /** PHP makes a stream wrapper whatever its constructor. */
    public function testAnObjectThatPhpMakesItselfDoesNoHarm(): void
    {
        foreach (['Tensor', 'Tokenizer', 'LanguageModel', 'TextStream', 'OnnxModel', 'Generation'] as $name) {
            stream_wrapper_register('odd', "SameBits\\$name");
            $this->assertRefused(\Error::class, 'dynamic property', fn () => @fopen('odd://', 'r'));
            stream_wrapper_unregister('odd');
        }
    }
}
