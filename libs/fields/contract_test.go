package fields

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/docmesh/docmesh/libs/document"
)

func TestShippedContractRules(t *testing.T) {
	library := open(t, "")
	for name, test := range map[string]struct {
		doc  *document.Document
		want map[string]string
	}{
		"Chinese": {flowing(`合同编号：CG-2024-0517
办 公 用 品 采 购 合 同
甲方（买方）：上海云帆（中国）贸易有限公司    地址：浦东新区云帆路1号
乙方（卖方）：杭州青竹文具有限公司（以下简称“乙方”）
第一条 甲方向乙方采购打印纸，单价为人民币60元。
第二条 合同金额
本合同总金额为人民币（大写）壹万零陆佰元整（¥10,600.00），甲方先付合同总价的30%，即3,180元。
第三条 本合同有效期自2024年6月1日起至2025年5月31日止。交货日期：2024年6月15日。`,
			"甲方（盖章）：\t乙方（盖章）：\n日期：二〇二四年五月十七日\t日期：二〇二四年五月十七日"), map[string]string{
			"contract_number": "CG-2024-0517", "title": "办公用品采购合同", "party_a": "上海云帆（中国）贸易有限公司", "party_b": "杭州青竹文具有限公司",
			"signing_date": "2024-05-17", "start_date": "2024-06-01", "end_date": "2025-05-31", "amount": "10600.00", "currency": "CNY",
		}},
		"Chinese form whose lines wrap": {drawn(`房屋租赁合同
编号：沪房租〔2024〕12号
出租方（甲方）：____林  岚____
承租方（乙方）：____杭州青竹文具有限公司____
签订时间：  2024  年  5  月  17  日
第二条 租赁期共十二个月，出租方从2024年6月1日起将房屋交付使用，至2025年5
月31日收回。合同总价款（含税）：12.5万元。`), map[string]string{
			"contract_number": "沪房租〔2024〕12号", "title": "房屋租赁合同", "party_a": "林岚", "party_b": "杭州青竹文具有限公司",
			"signing_date": "2024-05-17", "start_date": "2024-06-01", "end_date": "2025-05-31", "amount": "125000.00", "currency": "CNY",
		}},
		"Chinese with roles before the names": {flowing(`设备采购合同
合同编号: HT2023（采）字第015号
甲方（采购单位）名称：江苏恒达机械制造有限公司
乙方（供货人）姓名：李晓梅  性别：女
合计人民币金额（大写）：叁拾壹万陆仟元整（￥316,000.00）`), map[string]string{
			"contract_number": "HT2023（采）字第015号", "title": "设备采购合同", "party_a": "江苏恒达机械制造有限公司", "party_b": "李晓梅",
			"amount": "316000.00", "currency": "CNY",
		}},
		"Chinese amendment": {flowing(`借款合同补充协议
原合同金额为人民币100万元。借款金额变更为人民币150万元。`), map[string]string{"title": "借款合同补充协议", "amount": "1500000.00", "currency": "CNY"}},
		"Chinese prose": {flowing(`技术服务协议书
上海云帆贸易有限公司（以下简称“甲方”）与杭州青竹软件有限公司（以下简称“乙方”）达成如下协议。
本协议由双方于2024年5月17日在杭州签订。
本协议自 2024年6月1日 生效，至 2025年5月31日 到期。服务费总额为 128,000 美元。`), map[string]string{
			"title": "技术服务协议书", "party_a": "上海云帆贸易有限公司", "party_b": "杭州青竹软件有限公司",
			"signing_date": "2024-05-17", "start_date": "2024-06-01", "end_date": "2025-05-31", "amount": "128000", "currency": "USD",
		}},
		"Chinese template": {flowing(`编号：{{合同编号}}
合同编号：HT-2024-XXX
设备采购合同
甲方（买方）：________________（盖章）
乙方（卖方）：{{乙方名称}}
甲方：【甲方名称】    乙方：XX有限公司
甲方：
根据《中华人民共和国民法典》，双方约定如下。
签订日期：20__年__月__日
合同金额：人民币______元（大写：______元整），违约金为500元。
有效期自    年  月  日起至    年  月  日止。本范本自2021年1月1日起使用。`), map[string]string{"title": "设备采购合同"}},
		"English prose": {drawn(`MASTER SERVICES AGREEMENT
Agreement No. MSA-2024-017
This Master Services Agreement (the "Agreement") is made and entered
into as of the 17th day of May, 2024 by and between Larkspur Tools, Inc., a
Delaware corporation with offices in Austin and Dallas ("Provider"), and Juniper
Foods LLC, a Texas company ("Client").
1. Term. This Agreement shall commence on June 1, 2024 and shall continue
until May 31, 2025.
2. Fees. Client shall pay a total fee of one hundred twenty thousand
dollars ($120,000.00), with a late charge of $50.`), map[string]string{
			"contract_number": "MSA-2024-017", "title": "MASTER SERVICES AGREEMENT", "party_a": "Larkspur Tools, Inc.", "party_b": "Juniper Foods LLC",
			"signing_date": "2024-05-17", "start_date": "2024-06-01", "end_date": "2025-05-31", "amount": "120000.00", "currency": "USD",
		}},
		"British numbered parties": {flowing(`Supply Agreement
This agreement is dated 17 May 2024 and is made BETWEEN:
(1) Larkspur Tools Limited of 1 Mill Road, Leeds (the “Supplier”); and
(2) Johnson and Sons Ltd, of 2 High Street, York (the “Customer”).
Supply starts 1 June 2024 (the “Effective Date”). The Contract Price is £12,500.`), map[string]string{
			"title": "Supply Agreement", "party_a": "Larkspur Tools Limited", "party_b": "Johnson and Sons Ltd",
			"signing_date": "2024-05-17", "start_date": "2024-06-01", "amount": "12500", "currency": "GBP",
		}},
		"English table": {flowing("Sales Contract\nContract No.\t2024/88\nSeller:\tLarkspur Tools Ltd\nBuyer:\tJuniper Foods GmbH\nDate of signing\t17 May 2024\n" +
			"Term\t1 June 2024 to 31 May 2025\nContract value\t12.500,00 EUR"), map[string]string{
			"contract_number": "2024/88", "title": "Sales Contract", "party_a": "Juniper Foods GmbH", "party_b": "Larkspur Tools Ltd",
			"signing_date": "2024-05-17", "start_date": "2024-06-01", "end_date": "2025-05-31", "amount": "12500.00", "currency": "EUR",
		}},
		"English template": {flowing(`Consulting Agreement
Contract No. [number]
This Agreement is made on ____________, 20__ between [Company Name] ("Company") and ______________ ("Consultant").
Party A: <insert name>
Effective Date: [Date]
The total fee is $________. Interest accrues above $500.
Any dispute between Company and Consultant, of any kind, goes to arbitration.`), map[string]string{"title": "Consulting Agreement"}},
	} {
		t.Run(name, func(t *testing.T) {
			result := library.Extract("contract", test.doc)
			assert.Equal(t, test.want, values(result))
			assert.Nil(t, result.Rejection)
		})
	}
}
